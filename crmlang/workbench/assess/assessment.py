"""How well a spec tells two classes of records apart, and what each of its lines adds."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, islice

import numpy as np
from attrs import frozen

from crmlang import stats
from crmlang.arrays import Flags, Floats, Ints, portions
from crmlang.diagnostics import error, suggest
from crmlang.io.sequences import Sequences
from crmlang.io.table import Labels, Table
from crmlang.match.matcher import Matcher
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.run.sites import scanner_for
from crmlang.run.verdicts import Verdicts, module_verdicts
from crmlang.syntax import nodes
from crmlang.workbench.assess import spacing
from crmlang.workbench.assess.removals import WHOLE, hmm_verdicts, module_versions
from crmlang.workbench.assess.spacing import Question, Spacing
from crmlang.workbench.assess.spots import Spots
from crmlang.workbench.batches import Batch
from crmlang.workbench.running import decoded_rows
from crmlang.workers import Workers

DEFAULT_PAIRS = 3
_COUNTED = ("tp", "fp", "fn", "tn", "precision", "recall", "f1")

Pair = tuple[str, str]


@frozen(eq=False)
class ModelAssessment:
    """`verdicts` are by what was removed from the model, starting with nothing."""

    name: str
    labels: Flags
    verdicts: Mapping[str, Verdicts]
    spacings: tuple[Spacing, ...]

    @property
    def whole(self) -> Verdicts:
        return self.verdicts[WHOLE]

    @property
    def confusion(self) -> stats.Confusion:
        return stats.Confusion.of(self.labels, self.whole.matches)

    def table(self) -> Table:
        counts = [stats.Confusion.of(self.labels, v.matches) for v in self.verdicts.values()]
        figures = {name: np.array([getattr(c, name) for c in counts]) for name in _COUNTED}
        auroc = np.array([stats.auroc(self.labels, v.scores) for v in self.verdicts.values()])
        return Table(
            {
                "model": Labels.repeated(self.name, len(counts)),
                "removed": Labels.each(list(self.verdicts)),
                **figures,
                "p": np.array([count.fisher_p for count in counts]),
                "auroc": auroc,
                "f1_change": figures["f1"] - figures["f1"][0],
                "auroc_change": auroc - auroc[0],
            }
        )


@frozen(eq=False, repr=False)
class Assessment:
    spec: ResolvedSpec
    sequences: Sequences
    labels: Flags
    models: tuple[ModelAssessment, ...]

    def __repr__(self) -> str:
        return repr(self.table)

    @property
    def table(self) -> Table:
        """For each model, a row as it is written and then one without each line."""
        return Table.joined([model.table() for model in self.models])

    @property
    def spacing(self) -> Table:
        """How many records of each class have a pair of hits in each arrangement, by gap."""
        tables = [pair.table(model.name) for model in self.models for pair in model.spacings]
        if not tables:
            raise error("no-pair", "no model has a pair of sites", hint="name one site twice")
        return Table.joined(tables)


def assess(
    spec: ResolvedSpec,
    sequences: Sequences,
    labels: Flags,
    workers: Workers,
    model: ModelNames = None,
    pairs: Iterable[Sequence[str]] | None = None,
    max_gap: int | None = None,
) -> Assessment:
    """`pairs` name sites of a module, or motifs of an hmm or ensemble."""
    models = spec.select(model)
    if max_gap is not None and not 0 <= max_gap <= spacing.LONGEST_GAP:
        raise error("bad-option", f"the largest gap must be from 0 to {spacing.LONGEST_GAP:,}")
    chosen = _pairs_by_model(spec, models, pairs)
    parts = (
        _assess_module(spec, each, sequences, labels, wanted, max_gap, workers)
        if isinstance(each, nodes.Crm)
        else _assess_hmm(spec, each, sequences, labels, wanted, max_gap, workers)
        for each, wanted in zip(models, chosen, strict=True)
    )
    return Assessment(spec, sequences, labels, tuple(parts))


def _pairs_by_model(
    spec: ResolvedSpec, models: Sequence[nodes.Model], pairs: Iterable[Sequence[str]] | None
) -> list[list[Pair]]:
    known = [
        [part.name for part in (m.sites if isinstance(m, nodes.Crm) else spec.motifs_of(m))]
        for m in models
    ]
    if pairs is None:
        usual = (
            spacing.module_pairs(m) if isinstance(m, nodes.Crm) else combinations(names, 2)
            for m, names in zip(models, known, strict=True)
        )
        return [list(islice(found, DEFAULT_PAIRS)) for found in usual]
    wanted = [(first, second) for first, second in pairs]
    for pair in wanted:
        if not any(set(pair) <= set(names) for names in known):
            every = list(dict.fromkeys(name for names in known for name in names))
            odd = next((name for name in pair if name not in every), "")
            hint = suggest(odd, every, f"the sites are {', '.join(every)}")
            raise error("unknown-site", "no model has sites '{}' and '{}'".format(*pair), hint=hint)
    return [[pair for pair in wanted if set(pair) <= set(names)] for names in known]


def _assess_module(
    spec: ResolvedSpec,
    crm: nodes.Crm,
    sequences: Sequences,
    labels: Flags,
    pairs: list[Pair],
    max_gap: int | None,
    workers: Workers,
) -> ModelAssessment:
    motifs, versions = spec.motifs_of(crm), module_versions(crm)
    scanner = scanner_for(motifs, spec.background)
    matchers = [Matcher(version, motifs) for version in versions.values()]
    questions = [spacing.module_question(crm, spec.motif_named, pair, max_gap) for pair in pairs]

    def judge(part: slice) -> tuple[Floats, list[Ints]]:
        batch = Batch.scanned(scanner, sequences.run_of(part))
        scores = np.array(list(map(batch.searcher().best_scores, matchers)))
        return scores, [spacing.module_counts(crm, each, batch, labels[part]) for each in questions]

    parts = portions(sequences.records.lengths + 1, scanner.piece_size)
    scores, counts = zip(*workers.map(judge, parts), strict=True)
    verdicts = {
        name: module_verdicts(own, matcher.min_score)
        for name, own, matcher in zip(versions, np.hstack(scores), matchers, strict=True)
    }
    totals = zip(questions, zip(*counts, strict=True), strict=True)
    spacings = (question.answered(np.sum(own, axis=0), labels) for question, own in totals)
    return ModelAssessment(crm.name, labels, verdicts, tuple(spacings))


def _assess_hmm(
    spec: ResolvedSpec,
    model: nodes.Hmm | nodes.Ensemble,
    sequences: Sequences,
    labels: Flags,
    pairs: list[Pair],
    max_gap: int | None,
    workers: Workers,
) -> ModelAssessment:
    verdicts = hmm_verdicts(spec, model, sequences, workers)
    if not pairs:
        return ModelAssessment(model.name, labels, verdicts, ())
    rows = decoded_rows(spec, model.name, sequences, workers)
    order, motifs = np.argsort(rows.start, kind="stable"), rows.table["motif"]
    gaps = range((spacing.DEFAULT_GAP if max_gap is None else max_gap) + 1)

    def count(pair: Pair) -> Spacing:
        first, second = (
            Spots(*(column[order[motifs[order] == name]] for column in rows[:4])) for name in pair
        )
        question, unturned = Question(*pair, gaps), np.zeros_like(first.minus)
        return question.answered(question.counts((first, second), labels, unturned), labels)

    return ModelAssessment(model.name, labels, verdicts, tuple(map(count, pairs)))
