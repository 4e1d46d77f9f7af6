"""From labelled records to a spec, by either method."""

from collections.abc import Callable

import numpy as np
from attrs import define, field, frozen

from crmlang.arrays import Floats, Ints
from crmlang.io.sequences import Sequences
from crmlang.learn.candidates import Candidates
from crmlang.learn.crm.draft import Draft
from crmlang.learn.crm.paper import select_train
from crmlang.learn.crm.places import Scan, loosest_p, scan_records
from crmlang.learn.crm.reading import draft_of
from crmlang.learn.crm.refitting import refit
from crmlang.learn.crm.search import search
from crmlang.learn.crm.settings import Settings
from crmlang.learn.crm.threshold import min_score
from crmlang.learn.crm.trials import Trials
from crmlang.learn.crm.writing import spec_of
from crmlang.learn.dataset import Dataset
from crmlang.learn.evaluation import evaluate
from crmlang.learn.folds import deal
from crmlang.model.background import Background
from crmlang.model.spec import ResolvedSpec
from crmlang.syntax import nodes

_TUNING_PARTS = 4  # one of them is the tuning set


class Cancelled(Exception):
    """Ends a fold that nobody waits for."""


@frozen(eq=False)
class SharedScan:
    """A scan of all records. It sees no label, so every fold can look its records up in it."""

    scan: Scan
    row_of: dict[tuple[bytes, int], int]

    def rows(self, data: Dataset) -> Ints:
        return np.array([self.row_of[key] for key in _keys(data.sequences)], np.int64)


@define(eq=False)
class Fit:
    """One search. It can be written as a spec at any time after its first step."""

    data: Dataset
    scan: Scan | None = None
    best: Draft | None = None
    flattery: Floats | float = 0.0  # the bits that a refit gave each record for its own label
    history: list[float] = field(factory=list)


@define(eq=False)
class CrmLearner:
    """A `Learner`. `start` is a module to refine, whose motifs are among the given candidates."""

    candidates: Candidates
    background: Background
    settings: Settings
    seed: int = 0
    start: nodes.Crm | None = None
    shared: SharedScan | None = None
    cancelled: bool = False

    def __call__(self, data: Dataset) -> ResolvedSpec:
        fit = Fit(data)
        self.run(fit)
        return self.spec(fit)

    def share_scan(self, data: Dataset, threads: int | None = 1) -> None:
        """Spares later fits on parts of these records their own scans, if all motifs are given."""
        if not self.candidates.discover:
            row_of = {key: row for row, key in enumerate(_keys(data.sequences))}
            self.shared = SharedScan(self._scan(data, threads), row_of)

    def run(
        self, fit: Fit, threads: int | None = 1, report: Callable[[int], None] | None = None
    ) -> None:
        """`report` hears how many steps have been taken."""
        data, settings = fit.data, self.settings
        scan = fit.scan = self.shared.scan if self.shared else self._scan(data, threads)
        rows = self.shared.rows(data) if self.shared else np.arange(len(data))

        def watch(draft: Draft, worth: float) -> None:
            if self.cancelled:
                raise Cancelled
            if not fit.history or worth > fit.history[-1]:
                fit.best = draft
            fit.history.append(max([*fit.history[-1:], worth]))
            if report:
                report(len(fit.history))

        if settings.is_paper:
            tuning = deal(data, data.family, _TUNING_PARTS, self.seed) == 0
            fit.best = select_train(scan.places, rows, data.labels, tuning, settings, watch)
        else:
            start = draft_of(self.start, scan) if self.start else Draft()
            trials = Trials(scan.places, rows, data.labels, self.seed)
            fit.best = search(scan, trials, settings, start, watch)
            new = None if settings.keep_matrices else refit(scan, trials, fit.best, data, settings)
            if new:
                fit.scan, fit.best, fit.flattery = new

    def spec(self, fit: Fit, threads: int | None = 1) -> ResolvedSpec:
        """The threshold on the summed score is set from the real matcher's scores."""
        if fit.scan is None or fit.best is None:
            return ResolvedSpec()
        spec = spec_of(fit.best, fit.scan, like=self.start)
        if self.settings.is_paper:
            return spec
        scores = evaluate(spec, fit.data, threads).scores
        least = min_score(scores, fit.data.labels, self.settings.metric, fit.flattery)
        return spec_of(fit.best, fit.scan, least, self.start)

    def _scan(self, data: Dataset, threads: int | None) -> Scan:
        motifs = self.candidates.for_training(data, threads or 1)
        p = self.settings.p or loosest_p(data, len(motifs))
        return scan_records(data, motifs, self.background, p, not self.settings.is_paper, threads)


def _keys(sequences: Sequences) -> list[tuple[bytes, int]]:
    offsets = sequences.records.tss - sequences.records.starts
    return list(zip(sequences.texts(), offsets.tolist(), strict=True))
