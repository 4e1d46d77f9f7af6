"""A whole spec as one picture."""

from crmlang.diagnostics import error
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.report.draw.canvas import Canvas, house_style
from crmlang.report.draw.logos import CARD_HEIGHT, Card
from crmlang.report.draw.module import draw_module

MOST_MODELS = 50
MOST_MOTIFS = 300
_SHEET_WIDTH = 640


def picture(spec: ResolvedSpec, model: ModelNames = None, format: str = "svg") -> bytes:
    """A panel for each model; for a spec without models, the logos of its motifs."""
    with house_style():
        canvas = Canvas()
        if spec.motifs and not (spec.models or model):
            _draw_motifs(canvas, spec)
        else:
            models = spec.select(model)
            if len(models) > MOST_MODELS:
                message = f"a picture may hold at most {MOST_MODELS} models"
                raise error("too-large", message, hint="pick some with --model")
            for each in models:
                draw_module(canvas, each, spec)
        return canvas.render(format)


def _draw_motifs(canvas: Canvas, spec: ResolvedSpec) -> None:
    if len(spec.motifs) > MOST_MOTIFS:
        raise error("too-large", f"a picture may hold at most {MOST_MOTIFS} motifs")
    cards = [Card.of(motif, spec.background) for motif in spec.motifs]
    step = max(card.width for card in cards) + 24
    for index, card in enumerate(cards):
        row, column = divmod(index, max(1, int(_SHEET_WIDTH // step)))
        card.draw(canvas, (column + 0.5) * step, row * (CARD_HEIGHT + 16))
