"""The outcome of a comparison, as values, text and JSON."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from attrs import asdict, frozen

from crmlang.diagnostics import printable
from crmlang.workbench.diff.changes import Change

_MARKS = {"added": "+", "removed": "-", "renamed": "=", "changed": "~"}


@frozen
class Record:
    """A score is None where the model is missing, or a module has no placement at all."""

    sequence: str
    old_score: float | None
    new_score: float | None


@frozen
class Shift:
    """What the change does to the records that one model matches."""

    model: str
    records: int
    kept: int
    gained: tuple[Record, ...]
    lost: tuple[Record, ...]


@frozen
class Diff:
    """True if the specs differ. `shifts` is filled only if sequences were given."""

    changes: tuple[Change, ...]
    shifts: tuple[Shift, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.changes) or any(shift.gained or shift.lost for shift in self.shifts)

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    def to_dict(self) -> dict[str, Any]:
        """What `--json` writes."""
        changes = [
            {**asdict(change, recurse=False), "text": str(change)} for change in self.changes
        ]
        return {"same": not self, "changes": changes, "shifts": list(map(asdict, self.shifts))}

    def _lines(self) -> Iterator[str]:
        if not self.changes:
            yield "no change in meaning"
        for model, changes in groupby(self.changes, lambda change: change.model):
            if model:
                yield model
            yield from (f"{'  ' * bool(model)}{_MARKS[c.action]} {c}" for c in changes)
        for shift in self.shifts:
            gained, lost = len(shift.gained), len(shift.lost)
            yield ""
            yield (
                f"{shift.model} matches {shift.kept + lost:,} -> {shift.kept + gained:,} "
                f"of {shift.records:,} records: {gained:,} gained, {lost:,} lost"
            )
            for mark, records in (("+", shift.gained), ("-", shift.lost)):
                for record in records:
                    scores = f"{_score(record.old_score)} -> {_score(record.new_score)}"
                    yield f"  {mark} {record.sequence}  score {scores}"


def _score(bits: float | None) -> str:
    return "none" if bits is None else f"{bits:.2f}"
