"""The result of `test`, for a terminal."""

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from crmlang.diagnostics import printable
from crmlang.wording import p_text
from crmlang.workbench.assess.assessment import Assessment, ModelAssessment
from crmlang.workbench.assess.spacing import Spacing

_BARS = " .▁▂▃▄▅▆▇█"
_BINS = 50


def show_assessment(assessment: Assessment, console: Console) -> None:
    for index, model in enumerate(assessment.models):
        console.print("\n" * bool(index), Text(printable(model.name), "bold"), "\n", sep="")
        for grid in (_confusion(model), _removals(model), *map(_histogram, model.spacings)):
            console.print(grid, "")


def _grid(first: str, *numbers: str) -> RichTable:
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    grid.add_column(first, overflow="fold")
    for name in numbers:
        grid.add_column(name, justify="right", no_wrap=True)
    return grid


def _confusion(model: ModelAssessment) -> RichTable:
    counts, grid = model.confusion, _grid("", "match", "no match")
    grid.add_row("positives", f"{counts.tp:,}", f"{counts.fn:,}")
    grid.add_row("negatives", f"{counts.fp:,}", f"{counts.tn:,}")
    return grid


def _removals(model: ModelAssessment) -> RichTable:
    grid = _grid("removed", "TP", "FP", "F1", "change", "Fisher p", "AUROC")
    for index, row in enumerate(model.table()):
        colour = "green" if row.f1_change < 0 else "yellow"
        change = Text(f"{row.f1_change:+.3f}" if index else "", colour)
        figures = f"{row.tp:,}", f"{row.fp:,}", f"{row.f1:.3f}", change, p_text(row.p)
        style = None if index else "bold"
        grid.add_row(Text(printable(row.removed)), *figures, f"{row.auroc:.3f}", style=style)
    return grid


def _histogram(spacing: Spacing) -> RichTable:
    firsts, shares = spacing.shares(_BINS)
    top, step = shares.max(), int(np.diff(firsts[:2]).sum()) or 1
    heights = (shares > 0) + np.rint(shares / (top or 1) * (len(_BARS) - 2)).astype(int)
    ticks = "".join(f"{gap:<10}" for gap in firsts[::10].tolist()).rstrip()
    caption = f"{step}bp a column; a full bar is {top:.3g} pairs in 100 records"
    grid = _grid("gap (bp)")
    grid.caption, grid.caption_justify = caption, "left"
    grid.add_column("", no_wrap=True)
    grid.add_column(ticks, no_wrap=True)
    for row, (order, strands) in enumerate(spacing.arrangements):
        for label, name, colour in ((1, printable(order), "blue"), (0, f"  {strands} strand", "")):
            bars = "".join(_BARS[height] for height in heights[label, row])
            grid.add_row(Text(name), "pos" if label else "neg", Text(bars, colour))
    return grid
