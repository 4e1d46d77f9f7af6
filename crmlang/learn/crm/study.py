"""One whole run: the model of all records, its cross-validation, and the comparisons."""

from collections.abc import Mapping
from concurrent.futures import Executor

from attrs import evolve

from crmlang.diagnostics import remarks
from crmlang.learn.crm.learner import CrmLearner, Fit
from crmlang.learn.crm.settings import Settings
from crmlang.learn.dataset import Dataset, checksum
from crmlang.learn.evaluation import CrossValidation, cross_validate
from crmlang.learn.folds import Folds
from crmlang.learn.result import Learned, conclude
from crmlang.progress import Progress, quiet

_SIGNIFICANT = 0.01


def study(
    learner: CrmLearner,
    data: Dataset,
    folds: Folds | None,
    comparisons: Mapping[str, Settings],
    threads: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Learned:
    """The model comes first, so that an interruption costs only figures, if it can."""
    report = progress or quiet
    fit, checks = Fit(data), dict[str, CrossValidation]()
    interrupted, rival = False, learner
    try:
        report("scanning", 0, None)
        learner.share_scan(data, threads)
        learner.run(fit, threads, lambda steps: report("searching", steps, None))
        for name, settings in {"": learner.settings, **comparisons}.items() if folds else ():
            rival = evolve(learner, settings=settings, start=None if name else learner.start)
            # Scanning again is cheaper than sending the hits to another machine.
            rival.shared = None if executor else learner.shared
            checks[name] = cross_validate(rival, data, folds, executor, threads, progress)  # type: ignore[arg-type]
    except KeyboardInterrupt:
        interrupted = rival.cancelled = True
        if fit.best is None:
            remarks.warning("interrupted before any model had been found, so none is written")
            raise
    check = checks.pop("", None)
    if check and check.confusion.fisher_p >= _SIGNIFICANT:
        remarks.warning("on held-out records the models do no better than chance could")
    elif not (learner.settings.is_paper or interrupted) and fit.history[-1] <= 0:
        remarks.warning("no module explains the labels well enough to pay for its length")
    options = {
        **learner.settings.for_header(),
        "order": learner.background.order,
        "start": learner.start and checksum(repr(learner.start).encode()),
        "seed": learner.seed,
    }
    return conclude(
        "learn crm",
        learner.spec(fit, threads),
        data,
        options,
        check,
        candidates=learner.candidates,
        comparisons=checks,
        history=fit.history,
        interrupted=interrupted,
        threads=threads,
    )
