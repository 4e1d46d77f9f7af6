"""Curves and histograms, as images."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from crmlang import stats
from crmlang.arrays import Flags, Floats
from crmlang.diagnostics import printable
from crmlang.report.draw.canvas import COLOURS, FAINT, GREY, NO_STAMPS, house_style, short
from crmlang.report.page.markup import Html, image
from crmlang.workbench.assess.spacing import Spacing

_BINS = 50
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10,
    "legend.frameon": False,
    "legend.fontsize": 8,
}

Ranking = tuple[Flags, Floats]  # labels and scores


@contextmanager
def _styled() -> Iterator[None]:
    with house_style(), style.context(_STYLE):
        yield


def _image(figure: Figure, description: str) -> Html:
    text = io.StringIO()
    figure.savefig(text, format="svg", metadata=NO_STAMPS["svg"])
    return image(text.getvalue(), description)


def curves(rankings: Mapping[str, Ranking], chosen: stats.Confusion) -> list[Html]:
    """ROC and precision-recall curves. A dot marks the first model's own yes or no."""
    with _styled():
        figures = [
            Figure((3.5, 3.4 + 0.17 * len(rankings)), layout="constrained") for _ in range(2)
        ]
        roc, pr = (figure.subplots() for figure in figures)
        base_rate = chosen.positives / (chosen.positives + chosen.negatives)
        roc.plot([0, 1], [0, 1], ":", color=FAINT)
        pr.plot([0, 1], [base_rate] * 2, ":", color=FAINT)
        for index, (name, ranking) in enumerate(rankings.items()):
            look: dict[str, Any] = {
                "color": COLOURS[index % len(COLOURS)],
                "linewidth": 1 if index else 1.8,
                "zorder": 2 if index else 3,
            }
            _, fpr, tpr = stats.roc_points(*ranking)
            _, recall, precision = stats.precision_recall_points(*ranking)
            roc.plot(fpr, tpr, label=f"{name}: AUROC {stats.auroc(*ranking):.3f}", **look)
            label = f"{name}: average precision {stats.average_precision(*ranking):.3f}"
            pr.step(np.r_[0, recall], np.r_[precision[:1], precision], label=label, **look)
        dot: dict[str, Any] = {"color": COLOURS[0], "zorder": 4, "clip_on": False}
        roc.plot(chosen.fp / chosen.negatives, chosen.recall, "o", **dot)
        pr.plot(chosen.recall, chosen.precision, "o", **dot)
        roc.set(title="ROC", xlabel="false positive rate", ylabel="true positive rate")
        pr.set(title="Precision and recall", xlabel="recall", ylabel="precision")
        for figure, axes in zip(figures, (roc, pr), strict=True):
            figure.legend(loc="outside lower center")
            axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.02))
        return [_image(figures[0], "ROC curve"), _image(figures[1], "Precision-recall curve")]


def fitness(history: Sequence[float]) -> Html:
    with _styled():
        figure = Figure((7.2, 2.4), layout="constrained")
        axes = figure.subplots()
        marker = "o" if len(history) < 40 else ""
        axes.plot(range(1, len(history) + 1), history, color=COLOURS[0], marker=marker, ms=3)
        axes.set(xlabel="step of the search", ylabel="best fitness")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        return _image(figure, "Fitness curve")


def spacing(counted: Spacing) -> Html:
    firsts, shares = counted.shares(_BINS)
    edges = np.r_[firsts, counted.gaps[-1] + 1] - 0.5
    with _styled():
        figure = Figure((10, 2.3), layout="constrained")
        panels = figure.subplots(1, len(counted.arrangements), sharey=True)
        for row, (order, strands) in enumerate(counted.arrangements):
            axes = panels[row]
            axes.stairs(shares[1, row], edges, fill=True, color=COLOURS[0], label="positives")
            axes.stairs(shares[0, row], edges, color="#e8890c", linewidth=1.3, label="negatives")
            axes.set_title(f"{short(printable(order))}\n{strands} strand", fontsize=9)
            axes.set_xlabel("gap (bp)")
        panels[0].set(ylabel="pairs in 100 records", ylim=(0, None))
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
        return _image(figure, f"Spacing of {counted.first} and {counted.second}")
