"""Sequence logos: each position's letters are stacked to its information content, 0 to 2 bits."""

import math
from functools import cache

import numpy as np
from attrs import frozen
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D, Bbox, BboxTransform

from crmlang.model.background import BASES, UNIFORM, Background
from crmlang.model.motif import Columns, Motif, Pattern
from crmlang.report.draw.canvas import FAINT, GREY, INK, NORMAL, Canvas, Point, short, text_width
from crmlang.syntax.printer import print_cutoff

BASE_COLOURS = ("#109648", "#255c99", "#f2a516", "#d62839")
_LETTER_WIDTH, _WIDEST_LOGO, _LOGO_HEIGHT = 10.0, 240.0, 34.0
_THINNEST_LETTER = 0.15
_LETTER_BOX = Bbox([[0.025, 0], [0.975, 1]])
CARD_HEIGHT = _LOGO_HEIGHT + 28


@frozen
class Card:
    """A logo above its motif's name and a note."""

    name: str
    columns: Columns
    note: str

    @classmethod
    def of(
        cls, motif: Motif, background: Background, reverse: bool = False, note: str | None = None
    ) -> "Card":
        """The note is the written cut-off, unless one is given."""
        profile = motif.profile.reverse_complement() if reverse else motif.profile
        if note is None:
            note = print_cutoff(motif.cutoff) if motif.cutoff else ""
        note = note.replace("<=", "≤").replace(">=", "≥")
        # A pattern prefers none of the letters that it allows, whatever the background.
        shares = (UNIFORM if isinstance(profile, Pattern) else background).composition
        name = short(motif.name) + " (reversed)" * reverse
        return cls(name, profile.probabilities(shares), note)

    @property
    def logo_width(self) -> float:
        return min(_LETTER_WIDTH * len(self.columns), _WIDEST_LOGO)

    @property
    def width(self) -> float:
        return max(self.logo_width, text_width(self.name, NORMAL), text_width(self.note))

    def draw(self, canvas: Canvas, middle: float, top: float, colour: str = INK) -> None:
        floor = top + _LOGO_HEIGHT
        _draw_logo(canvas, self.columns, (middle - self.logo_width / 2, floor), self.logo_width)
        canvas.text((middle, floor + 9), self.name, NORMAL, colour)
        if self.note:
            canvas.text((middle, floor + 20), self.note, colour=GREY)


def letter_heights(shares: tuple[float, ...]) -> list[float]:
    """In bits."""
    information = 2 + sum(share * math.log2(share) for share in shares if share)
    return [share * information for share in shares]


def _draw_logo(canvas: Canvas, columns: Columns, origin: Point, width: float) -> None:
    (left, floor), step = origin, width / len(columns)
    canvas.line((left, floor + 0.8), (left + width, floor + 0.8), colour=FAINT, width=0.5)
    letters: list[list[Path]] = [[] for _ in BASES]
    for position, shares in enumerate(columns):
        y = floor
        for bits, base in sorted(zip(letter_heights(shares), range(4), strict=True)):
            height = bits / 2 * _LOGO_HEIGHT
            if height >= _THINNEST_LETTER:
                place = Affine2D().scale(step, -height).translate(left + position * step, y)
                letters[base].append(_outline(BASES[base]).transformed(place))
            y -= height
    for outlines, colour in zip(letters, BASE_COLOURS, strict=True):
        if outlines:
            canvas.path(Path.make_compound_path(*outlines), fill=colour)


@cache
def _outline(letter: str) -> Path:
    """The letter stretched over the unit square, with a little room at its sides."""
    glyph = TextPath(
        (0, 0), letter, size=1, prop=FontProperties(family="DejaVu Sans", weight="bold")
    )
    fitted = glyph.transformed(BboxTransform(glyph.get_extents(), _LETTER_BOX))
    # The vertex of a closing stroke is never drawn, but would count towards the picture's size.
    return Path(np.clip(fitted.vertices, 0, 1), fitted.codes)
