"""Compares backgrounds and motifs."""

from collections.abc import Hashable, Iterator, Sequence

from attrs import frozen

from crmlang.model.background import BASES, Background
from crmlang.model.motif import Columns, Matrix, Motif, Pattern
from crmlang.syntax.nodes import Cutoff
from crmlang.syntax.printer import number, print_cutoff
from crmlang.wording import listed
from crmlang.workbench.diff.changes import Change, changed, close, move, rounded, tighter_if

_LISTED = 8
_FARTHEST_SHIFT = 4
_UNRELATED = 0.6  # the overlap that columns of unrelated motifs reach by chance


def background_changes(
    subject: str, aspect: str, old: Background, new: Background, tolerance: float
) -> Iterator[Change]:
    """Also for the `emit` of a block, which is a background of its own."""
    if old == new:
        return
    if not close(old.composition, new.composition, tolerance):
        detail = f"{aspect} {move(old.composition, new.composition, BASES)}"
        yield changed(subject, aspect, old.composition, new.composition, detail)
    if not old.order and not new.order:
        return
    before, after = old.conditionals(), new.conditionals()
    moved = {
        context: rows
        for context in max(before, after, key=len)
        for rows in [(before[_last(context, old.order)], after[_last(context, new.order)])]
        if context and not close(*rows, tolerance)
    }
    if moved and old.order != new.order:
        detail = f"Markov order {old.order} -> {new.order}"
        yield changed(subject, "order", old.order, new.order, detail)
    elif moved:
        was, now = ({context: rows[side] for context, rows in moved.items()} for side in (0, 1))
        yield changed(
            subject, "chain", was, now, f"chain changed after {listed(list(moved), _LISTED)}"
        )


def _last(context: str, letters: int) -> str:
    return context[max(len(context) - letters, 0) :]


@frozen
class MotifMeaning:
    """A motif with its default cut-off filled in."""

    motif: Motif
    cutoff: Cutoff
    columns: Columns  # probabilities

    @classmethod
    def of(cls, motif: Motif, background: Background) -> "MotifMeaning":
        return cls(
            motif, motif.effective_cutoff, motif.profile.probabilities(background.composition)
        )

    @property
    def content(self) -> Hashable:
        profile = self.motif.profile
        if isinstance(profile, Pattern) or profile.kind == "logodds":
            return profile, self.cutoff
        return tuple(map(rounded, self.columns)), self.cutoff

    def likeness(self, other: "MotifMeaning") -> float:
        """By the best overlap of the columns, at small shifts and on either strand."""
        mirrored = tuple(column[::-1] for column in reversed(self.columns))
        shifts = range(-_FARTHEST_SHIFT, _FARTHEST_SHIFT + 1)
        best = max(
            _shared(self.columns[max(shift, 0) :], other.columns[max(-shift, 0) :])
            for shift in shifts
        )
        best = max(best, 0.99 * _shared(mirrored, other.columns))
        best *= 2 / (len(self.columns) + len(other.columns))
        return (best - _UNRELATED) / (1 - _UNRELATED) - 0.01 * (self.cutoff != other.cutoff)


def _shared(first: Columns, second: Columns) -> float:
    return sum(sum(map(min, a, b)) for a, b in zip(first, second, strict=False))


def motif_changes(
    old: MotifMeaning, new: MotifMeaning, background: Background, tolerance: float
) -> Iterator[Change]:
    subject = f"motif {new.motif.name}"
    before, after = old.motif.profile, new.motif.profile
    if before != after:
        if isinstance(before, Pattern) and isinstance(after, Pattern):
            yield _pattern_change(subject, before, after)
        elif isinstance(before, Matrix) and isinstance(after, Matrix):
            yield from _matrix_changes(subject, before, after, background, tolerance)
        else:
            was, now = ("iupac" if isinstance(p, Pattern) else p.kind for p in (before, after))
            detail = f"{was} -> {now}, {_consensus(before, after)}"
            yield changed(subject, "kind", was, now, detail)
    yield from _cutoff_changes(subject, old.cutoff, new.cutoff, tolerance)


def _consensus(old: Pattern | Matrix, new: Pattern | Matrix) -> str:
    if old.consensus == new.consensus:
        return f"consensus still {new.consensus}"
    return f"consensus now {new.consensus} (was {old.consensus})"


def _pattern_change(subject: str, old: Pattern, new: Pattern) -> Change:
    detail = f"{old.letters} -> {new.letters}"
    if old.reverse_complement() == new:
        detail += ", reverse-complemented"
    elif old.width == new.width:
        moved = [i + 1 for i in range(old.width) if old.letters[i] != new.letters[i]]
        detail = f"{_columns(moved)} changed, {_consensus(old, new)}"
    return changed(subject, "pattern", old.letters, new.letters, detail)


def _columns(numbers: Sequence[int]) -> str:
    return f"column{'s' * (len(numbers) > 1)} {listed(numbers, _LISTED)}"


def _matrix_changes(
    subject: str, old: Matrix, new: Matrix, background: Background, tolerance: float
) -> Iterator[Change]:
    # Log-odds need not come from probabilities, so with them the scores are compared.
    numbers = Matrix.weights if "logodds" in (old.kind, new.kind) else Matrix.probabilities
    before, after = (numbers(matrix, background.composition) for matrix in (old, new))

    def differing(first: Columns, second: Columns) -> list[int]:
        pairs = enumerate(zip(first, second, strict=False), 1)
        return [place for place, columns in pairs if not close(*columns, tolerance)]

    if old.width != new.width:
        narrow, wide = sorted((before, after), key=len)
        extra, detail = len(wide) - len(narrow), f"width {old.width} -> {new.width}"
        for left in range(extra + 1):
            if not differing(narrow, wide[left:]):
                verb = "trimmed" if old.width > new.width else "extended"
                detail += f", {verb} by {left} on the left and {extra - left} on the right"
                break
        yield changed(subject, "width", old.width, new.width, f"{detail}, {_consensus(old, new)}")
    elif not (moved := differing(before, after)):
        return
    elif old.kind == new.kind == "counts" and old.rows == new.rows:
        detail = f"pseudocount {number(old.pseudocount)} -> {number(new.pseudocount)}"
        yield changed(subject, "pseudocount", old.pseudocount, new.pseudocount, detail)
    elif not differing(numbers(old.reverse_complement(), background.composition), after):
        detail = f"reverse-complemented, {_consensus(old, new)}"
        yield changed(subject, "strand", old.consensus, new.consensus, detail)
    else:
        shares = (matrix.probabilities(background.composition) for matrix in (old, new))
        was, now = ({place: columns[place - 1] for place in moved} for columns in shares)
        which = f"all {new.width} columns" if 1 < len(moved) == new.width else _columns(moved)
        yield changed(subject, "columns", was, now, f"{which} changed, {_consensus(old, new)}")


def _cutoff_changes(subject: str, old: Cutoff, new: Cutoff, tolerance: float) -> Iterator[Change]:
    was, now, effect = print_cutoff(old), print_cutoff(new), None
    detail = f"{was} -> {now}"
    if old.measure == new.measure:
        slack = {"p": tolerance * max(old.value, new.value), "mismatches": 0.0}
        if abs(old.value - new.value) <= slack.get(old.measure, tolerance):
            return
        effect = tighter_if((new.value < old.value) == (old.measure in slack))
        detail = f"{was} -> {now.split()[-1]}"
    yield changed(subject, "cutoff", was, now, detail, effect)
