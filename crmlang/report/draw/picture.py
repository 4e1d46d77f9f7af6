"""A whole spec as one picture."""

from crmlang.diagnostics import error
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.report.draw.canvas import Canvas, house_style, short
from crmlang.report.draw.graph import draw_hmm
from crmlang.report.draw.logos import CARD_HEIGHT, Card
from crmlang.report.draw.module import draw_module
from crmlang.syntax import nodes
from crmlang.syntax.printer import number
from crmlang.wording import counted

MOST_MODELS = 50
MOST_MOTIFS = 300
SHOWN_MEMBERS = 6
_SHEET_WIDTH = 640


def picture(spec: ResolvedSpec, model: ModelNames, format: str, all_edges: bool) -> bytes:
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
                _draw_model(canvas, each, spec, all_edges)
        return canvas.render(format)


def _draw_model(canvas: Canvas, model: nodes.Model, spec: ResolvedSpec, all_edges: bool) -> None:
    if isinstance(model, nodes.Crm):
        draw_module(canvas, model, spec)
    elif isinstance(model, nodes.Hmm):
        draw_hmm(canvas, spec.hmm(model.name), spec, all_edges)
    else:
        count, threshold = len(model.members), number(model.threshold)
        members = counted(count, "member")
        notes = [f"positive if the mean log-odds of its {members} is ≥ {threshold} bits"]
        notes += [f"the first {SHOWN_MEMBERS} are shown"] * (count > SHOWN_MEMBERS)
        canvas.heading("ensemble", model.name, notes)
        for member in model.members[:SHOWN_MEMBERS]:
            rival = short(member.versus or "the background")
            role = f"member of {short(model.name)}, scored against {rival}"
            draw_hmm(canvas, spec.hmm(member.model), spec, all_edges, [role])


def _draw_motifs(canvas: Canvas, spec: ResolvedSpec) -> None:
    if len(spec.motifs) > MOST_MOTIFS:
        raise error("too-large", f"a picture may hold at most {MOST_MOTIFS} motifs")
    cards = [Card.of(motif, spec.background) for motif in spec.motifs]
    step = max(card.width for card in cards) + 24
    for index, card in enumerate(cards):
        row, column = divmod(index, max(1, int(_SHEET_WIDTH // step)))
        card.draw(canvas, (column + 0.5) * step, row * (CARD_HEIGHT + 16))
