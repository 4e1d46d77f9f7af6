"""Judges specs by scanning with them, as a user would."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from statistics import fmean

import numpy as np
from attrs import frozen

from crmlang import stats
from crmlang.arrays import Flags, Floats
from crmlang.io.table import Column, Labels, Table
from crmlang.learn.dataset import Dataset
from crmlang.learn.folds import Folds
from crmlang.model.spec import ResolvedSpec
from crmlang.progress import Progress, quiet
from crmlang.run.models import verdicts
from crmlang.workers import Workers

Learner = Callable[[Dataset], ResolvedSpec]

_COUNTED = ("tp", "fp", "fn", "tn", "precision", "recall", "f1", "mcc")


@frozen(eq=False)
class Evaluation:
    """What a model says of each record. A score is NaN where a module has no match."""

    labels: Flags
    scores: Floats
    predicted: Flags

    @property
    def confusion(self) -> stats.Confusion:
        return stats.Confusion.of(self.labels, self.predicted)

    @property
    def auroc(self) -> float:
        return stats.auroc(self.labels, self.scores)

    @property
    def average_precision(self) -> float:
        return stats.average_precision(self.labels, self.scores)

    @property
    def figures(self) -> dict[str, float]:
        counts = self.confusion
        counted = {name: getattr(counts, name) for name in _COUNTED}
        return {**counted, "p": counts.fisher_p, "auroc": self.auroc, "ap": self.average_precision}


@frozen(eq=False)
class CrossValidation(Evaluation):
    """What the model that never saw it says of each record. `specs` are those models.

    Counts are summed over folds. AUROC and average precision are means over the folds that hold
    both classes, as the scores of different models need not be on one scale.
    """

    folds: Folds
    specs: tuple[ResolvedSpec, ...]

    @property
    def by_fold(self) -> list[Evaluation]:
        masks = (self.folds.index == fold for fold in range(self.folds.count))
        return [Evaluation(self.labels[m], self.scores[m], self.predicted[m]) for m in masks]

    @property
    def auroc(self) -> float:
        return self._mean(lambda fold: fold.auroc)

    @property
    def average_precision(self) -> float:
        return self._mean(lambda fold: fold.average_precision)

    def roc(self) -> Table:
        """The ROC points of all held-out records together, then those of each fold."""
        tables = []
        for name, part in self._parts().items():
            points = stats.roc_points(part.labels, part.scores)
            threshold = np.where(np.isfinite(points.threshold), points.threshold, np.nan)
            fold = Labels.repeated(name, len(threshold))
            tables.append(Table({"fold": fold, **points._asdict(), "threshold": threshold}))
        return Table.joined(tables)

    def _parts(self) -> dict[str, Evaluation]:
        return {"all": self, **{str(number): part for number, part in enumerate(self.by_fold, 1)}}

    def _mean(self, figure: Callable[[Evaluation], float]) -> float:
        mixed = [fold for fold in self.by_fold if 0 < fold.labels.sum() < len(fold.labels)]
        return fmean(map(figure, mixed)) if mixed else np.nan


def evaluate(spec: ResolvedSpec, data: Dataset, threads: int | None = 1) -> Evaluation:
    """Scores the records with the first model that `score` would run. No model predicts none."""
    if not spec.models or not len(data):
        return Evaluation(data.labels, np.full(len(data), np.nan), np.zeros(len(data), bool))
    with Workers(threads) as workers:
        said = verdicts(spec, spec.select()[0].name, data.sequences, workers)
    return Evaluation(data.labels, *said)


def cross_validate(
    learn: Learner,
    data: Dataset,
    folds: Folds,
    executor: Executor | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> CrossValidation:
    """Each fold is one job of the executor, or else of a pool of `threads`.

    So `learn` should itself use one thread, and must pickle if the executor has other processes.
    """
    with ExitStack() as stack:
        if executor is None:
            executor = ThreadPoolExecutor(Workers(threads).threads)
            stack.callback(executor.shutdown, wait=False)
        jobs = [executor.submit(_run_fold, learn, data, folds, fold) for fold in range(folds.count)]
        for job in jobs:
            stack.callback(job.cancel)
        report = progress or quiet
        report("cross-validating", 0, folds.count)
        for done, job in enumerate(as_completed(jobs), 1):
            job.result()  # a failure should not wait for the other folds
            report("cross-validating", done, folds.count)
        specs, parts = zip(*(job.result() for job in jobs), strict=True)
    scores, predicted = np.empty(len(data)), np.empty(len(data), bool)
    for fold, part in enumerate(parts):
        scores[folds.index == fold], predicted[folds.index == fold] = part.scores, part.predicted
    return CrossValidation(data.labels, scores, predicted, folds, specs)


def _run_fold(
    learn: Learner, data: Dataset, folds: Folds, fold: int
) -> tuple[ResolvedSpec, Evaluation]:
    training, held_out = folds.split(data, fold)
    spec = learn(training) if len(held_out) else ResolvedSpec()
    return spec, evaluate(spec, held_out)


def report_table(rows: Mapping[str, Evaluation], heading: str = "model") -> Table:
    """A row of figures for each named evaluation."""
    figures = [evaluation.figures for evaluation in rows.values()]
    columns: dict[str, Column] = {name: np.array([f[name] for f in figures]) for name in figures[0]}
    return Table({heading: Labels.each(list(rows)), **columns})
