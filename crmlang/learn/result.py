"""What a learner hands back, and the header that says how its spec was made."""

import textwrap
from collections.abc import Mapping, Sequence

from attrs import evolve, field, frozen

import crmlang
from crmlang.io.table import Table
from crmlang.learn.candidates import Candidates
from crmlang.learn.dataset import Dataset, checksum, sequence_checksum
from crmlang.learn.evaluation import CrossValidation, Evaluation, evaluate, report_table
from crmlang.model.spec import ResolvedSpec
from crmlang.wording import p_text

_HEADER_WIDTH = 98


@frozen(eq=False, repr=False)
class Learned:
    """`spec` was trained on all records, so `training` flatters it; `cross_validation` does not.

    `comparisons` are simpler kinds of model on the same folds. `history` is the best fitness
    after each step of the search.
    """

    spec: ResolvedSpec
    training: Evaluation
    cross_validation: CrossValidation | None = None
    comparisons: Mapping[str, CrossValidation] = field(factory=dict)
    history: tuple[float, ...] = ()
    interrupted: bool = False

    def __repr__(self) -> str:
        return "\n".join(("<Learned", *self.spec.header)) + ">"

    def report(self) -> Table:
        """A row for the model, then one for each comparison: held out, if there were folds."""
        if self.cross_validation is None:
            return report_table({"training": self.training})
        return report_table({"learned": self.cross_validation, **self.comparisons})


def conclude(
    command: str,
    spec: ResolvedSpec,
    data: Dataset,
    options: Mapping[str, object],
    cross_validation: CrossValidation | None = None,
    *,
    candidates: Candidates | None = None,
    comparisons: Mapping[str, CrossValidation] | None = None,
    history: Sequence[float] = (),
    interrupted: bool = False,
    threads: int | None = None,
) -> Learned:
    """Scores the data with the spec, and puts a header before any lines that the spec has.

    `options` are those that shape the result, the seed among them: no paths, nor threads.
    """
    training = evaluate(spec, data, threads)
    lines = provenance(command, data, options, candidates)
    if interrupted:
        lines.insert(1, "INTERRUPTED: this is the best model that had been found by then.")
    lines += _figures("training", training)
    if cross_validation:
        folds = cross_validation.folds
        lines += _figures(f"held out ({folds.count} {folds.kind} folds)", cross_validation)
    spec = evolve(spec, header=(*lines, *spec.header))
    return Learned(spec, training, cross_validation, comparisons or {}, tuple(history), interrupted)


def provenance(
    command: str, data: Dataset, options: Mapping[str, object], candidates: Candidates | None = None
) -> list[str]:
    """Nothing here differs between two runs that should give the same result."""
    settings = {**options, "mask_lower": data.sequences.masked or None}
    flags = [_flag(name, value) for name, value in settings.items() if value is not None]
    lines = [f"Written by crmlang {crmlang.__version__}: {command}", *_wrapped("options", flags)]
    kind = "shuffles" if data.shuffled else "records"
    for role, part, noun in (
        ("positives", data.positives, "records"),
        ("negatives", data.negatives, kind),
    ):
        size = f"{len(part):,} {noun}, {part.records.lengths.sum():,} bp"
        lines.append(f"{role}: {size}, {sequence_checksum(part)}")
    if candidates:
        motifs = [(m.name, m.profile, m.cutoff) for m in candidates.given]
        sources = [f"{len(motifs)} given, {checksum(repr(motifs).encode())}"] if motifs else []
        sources += [f"up to {candidates.discover} discovered"] if candidates.discover else []
        if data.hits is not None:
            content = b"".join(column.tobytes() for column in data.hits)
            sources.append(f"{len(data.hits.start):,} given hits, {checksum(content)}")
        lines.append(f"candidate motifs: {'; '.join(sources)}")
    return lines


def _flag(name: str, value: object) -> str:
    if isinstance(value, list | tuple | set | frozenset):
        items = sorted(value) if isinstance(value, set | frozenset) else value
        value = ",".join(map(str, items)) or "none"
    if isinstance(value, bool):
        value = "yes" if value else "no"
    return f"{name.replace('_', '-')}={value}"


def _wrapped(title: str, words: Sequence[str]) -> list[str]:
    return textwrap.wrap(
        f"{title}: {' '.join(words)}",
        _HEADER_WIDTH,
        subsequent_indent="  ",
        break_on_hyphens=False,
        break_long_words=False,
    )


def _figures(title: str, evaluation: Evaluation) -> list[str]:
    counts = evaluation.confusion
    p = p_text(counts.fisher_p)
    return [
        f"{title}: {counts.tp:,} of {counts.positives:,} positives "
        f"and {counts.fp:,} of {counts.negatives:,} negatives match",
        f"  precision {counts.precision:.3f}, recall {counts.recall:.3f}, F1 {counts.f1:.3f}, "
        f"Fisher p {p}, AUROC {evaluation.auroc:.3f}, AP {evaluation.average_precision:.3f}",
    ]
