"""A sheet measured in points, with y growing downwards, that is cut to what was drawn on it."""

import io
import math
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import BoxStyle, PathPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from crmlang.diagnostics import printable

Point = tuple[float, float]
Align = Literal["left", "center", "right"]

INK, GREY, FAINT, PALE, RED = "#1f2933", "#616e7c", "#c3cbd4", "#f0f3f7", "#c0272d"
COLOURS = ("#2166ac", "#1b7f6b", "#7b4aa8", "#b3620a", "#0e7490", "#55701a", "#44546a")
SMALL, NORMAL, LARGE = 7.5, 9.0, 12.0

LONGEST_NAME = 32
PNG_DPI = 200
PNG_PIXELS = 40_000_000
PNG_SIDE = 30_000
_MARGIN = 14
_STYLE = {
    # Matplotlib ships the first, so layout is the same everywhere. The others are no wider.
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Helvetica", "Arial"],
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "path.snap": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "crmlang",
    "pdf.fonttype": 42,
}
NO_STAMPS = {
    "svg": dict.fromkeys(("Creator", "Date", "Format", "Type")),
    "pdf": dict.fromkeys(("Creator", "Producer", "CreationDate")),
    "png": dict.fromkeys(("Software",)),
}


@contextmanager
def house_style() -> Iterator[None]:
    """Keeps the user's matplotlib settings out of our pictures, and ours out of theirs."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def short(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"


@lru_cache(4096)
def text_width(text: str, size: float = SMALL, bold: bool = False) -> float:
    font = FontProperties(size=size, weight="bold" if bold else "normal")
    return float(text_to_path.get_text_width_height_descent(printable(text), font, False)[0])


class Canvas:
    """Later strokes cover earlier ones."""

    def __init__(self) -> None:
        self.axes = Figure().add_axes((0, 0, 1, 1))
        self.axes.set_axis_off()
        self.left = self.right = self.top = self.bottom = 0.0

    def path(
        self,
        path: Path,
        fill: str = "none",
        stroke: str = "none",
        width: float = 0.8,
        dashed: bool = False,
    ) -> None:
        patch = PathPatch(path, fc=fill, ec=stroke, lw=width, clip_on=False, joinstyle="round")
        if dashed:
            patch.set_linestyle((0, (3, 2)))
        self.axes.add_artist(patch)
        corners = path.vertices
        self._cover(*corners.min(axis=0), *corners.max(axis=0))  # type: ignore[union-attr]

    def line(
        self, *points: Point, colour: str = INK, width: float = 0.8, dashed: bool = False
    ) -> None:
        self.path(Path(points), stroke=colour, width=width, dashed=dashed)

    def polygon(self, points: Sequence[Point], fill: str, stroke: str = "none") -> None:
        self.path(Path([*points, points[0]], closed=True), fill, stroke)

    def box(
        self,
        corner: Point,
        size: Point,
        fill: str,
        stroke: str = "none",
        radius: float = 4,
        dashed: bool = False,
    ) -> None:
        outline = BoxStyle.Round(pad=0, rounding_size=radius)(*corner, *size, 1)
        self.path(outline, fill, stroke, dashed=dashed)

    def arrowhead(self, tip: Point, coming_from: Point, colour: str = INK, size: float = 6) -> None:
        angle = math.atan2(coming_from[1] - tip[1], coming_from[0] - tip[0])
        barbs = [
            (tip[0] + size * math.cos(angle + turn), tip[1] + size * math.sin(angle + turn))
            for turn in (-0.42, 0.42)
        ]
        self.polygon([tip, *barbs], colour)

    def text(
        self,
        at: Point,
        text: str,
        size: float = SMALL,
        colour: str = INK,
        align: Align = "center",
        bold: bool = False,
        backing: str | None = None,
    ) -> None:
        """One line, with the middle of its capitals at the height of `at`."""
        (x, y), width = at, text_width(text, size, bold)
        left = x - width * {"left": 0, "center": 0.5, "right": 1}[align]
        if backing:
            self.box((left - 2, y - size * 0.6), (width + 4, size * 1.25), backing, radius=2)
        self.axes.text(
            x, y + size * 0.36, printable(text), size=size, color=colour, ha=align,
            weight="bold" if bold else "normal", zorder=1,
        )  # fmt: skip
        self._cover(left, y - size / 2, left + width, y + size / 2)

    def heading(self, kind: str, name: str, notes: Sequence[str] = ()) -> float:
        """Starts a panel below all that is drawn. Returns the height at which it may go on."""
        y = self.bottom + (34 if self.bottom else 6)
        self.text((0, y), kind, LARGE, GREY, "left")
        self.text((text_width(kind, LARGE) + 6, y), short(name), LARGE, INK, "left", bold=True)
        for row, note in enumerate(notes):
            self.text((0, y + 16 + 12 * row), note, SMALL, GREY, "left")
        return self.bottom + 14

    def render(self, format: str) -> bytes:
        left, right = self.left - _MARGIN, self.right + _MARGIN
        top, bottom = self.top - _MARGIN, self.bottom + _MARGIN
        self.axes.set(xlim=(left, right), ylim=(bottom, top))
        wide, high = (right - left) / 72, (bottom - top) / 72
        figure, stream = self.axes.get_figure(root=True), io.BytesIO()
        assert figure is not None
        figure.set_size_inches(wide, high)
        dpi = min(PNG_DPI, math.sqrt(PNG_PIXELS / (wide * high)), PNG_SIDE / max(wide, high))
        figure.savefig(stream, format=format, dpi=dpi, metadata=NO_STAMPS[format])
        return stream.getvalue()

    def _cover(self, left: float, top: float, right: float, bottom: float) -> None:
        self.left, self.right = min(self.left, left), max(self.right, right)
        self.top, self.bottom = min(self.top, top), max(self.bottom, bottom)
