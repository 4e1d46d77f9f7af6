"""How far a placing of a module's sites is from keeping each line, in numbers and in words."""

import numpy as np
from attrs import evolve, frozen

from crmlang.arrays import Flags, Floats, Ints, running_starts
from crmlang.io.spelling import Piece
from crmlang.io.text import Text
from crmlang.match.layout import FAR
from crmlang.match.searcher import Matched
from crmlang.model.motif import SCORE_TOLERANCE
from crmlang.syntax import nodes
from crmlang.workbench.batches import Batch
from crmlang.workbench.labels import decimals, digits, hit_labels, worded
from crmlang.workbench.versions import gap_range


@frozen(eq=False)
class Placings:
    """Matches of some looser version of `crm`, held against `crm` itself."""

    crm: nodes.Crm
    batch: Batch
    matched: Matched

    def take(self, rows: Ints | Flags) -> "Placings":
        return evolve(self, matched=self.matched.take(rows))

    @property
    def record(self) -> Ints:
        return self.matched.record

    def excess(self, line: nodes.Line) -> Floats | Ints:
        """0 where the line holds. Otherwise bases, bits, or a count of offending hits."""
        match line:
            case nodes.Site(name, _, strand):
                wrong: Ints = (self._minus(name) != (strand == "-")).sum(axis=1)
                return wrong
            case nodes.Strands(first, second, same):
                alike = self._minus(first)[:, :, None] == self._minus(second)[:, None, :]
                return np.where(np.all(alike == same, axis=(1, 2)), 0, 1)
            case nodes.Within(first, second, distance):
                return np.maximum(self._gap(first, second) - distance, 0)
            case nodes.Before(first, second):
                (low, high), lead = gap_range(line), self._lead(first, second)
                return np.maximum(np.maximum(low - lead, lead - high), 0)
            case nodes.MaxSpan(length):
                return np.maximum(self.matched.end - self.matched.start - length, 0)
            case nodes.MinScore(bits):
                short = bits - self.matched.score
                return np.where(short > SCORE_TOLERANCE, short, 0)
            case nodes.NotBeside() | nodes.NotBetween():
                return self._repressors(line)[0]
        raise TypeError(f"{line!r} is no condition")

    def faults(self, line: nodes.Line, nearest: str) -> list[Piece]:
        """What is wrong with each placing, as pieces to spell. All must break the line."""
        excess = self.excess(line)
        match line:
            case nodes.Site(name, _, strand, copies):
                other = f"on strand {'+' if strand == '-' else '-'}"
                if copies == 1:
                    return [f"{name} is {other}"]
                return [excess, f" of {name}'s {copies} hits {other}"]
            case nodes.Strands(first, second, same):
                strands = "opposite strands" if same else "the same strand"
                return [f"{first} and {second} have hits on {strands}"]
            case nodes.Within(distance=distance):
                return [f"{nearest}gap is ", distance + excess]
            case nodes.Before(first, second):
                lead, back = self._lead(first, second), self._lead(second, first)
                case = np.select([lead >= 0, back >= 0], [0, 1], 2)
                openings = (
                    f"{nearest}gap is ",
                    f"wrong order, {second} is ",
                    "they overlap, gap is ",
                )
                endings = Text.of(["", f"bp before {first}", ""])
                return [Text.of(openings)[case], np.where(case == 1, back, lead), endings[case]]
            case nodes.MaxSpan(length):
                return [f"{nearest}span is ", length + excess]
            case nodes.MinScore():
                score, short = decimals(self.matched.score), digits(excess.astype(float))
                return [f"{nearest}score is ", score, ", ", short, " short"]
            case nodes.NotBeside() | nodes.NotBetween():
                counts, hits = self._repressors(line)
                more = worded(lambda more: f" and {more} more" if more else "", counts - 1)
                return [*hit_labels(self.batch, hits), more]
        raise TypeError(f"{line!r} is no condition")

    def _hits(self, site: str) -> Ints:
        index = [line.name for line in self.crm.sites].index(site)
        columns = running_starts(np.array([line.copies for line in self.crm.sites]))
        return self.matched.hits[:, columns[index] : columns[index + 1]]

    def _minus(self, site: str) -> Flags:
        """Strands as the module sees them."""
        on_minus: Flags = self.batch.hits.lane[self._hits(site)] & 1 == 1
        return on_minus ^ self.matched.minus[:, None]

    def _extent(self, operand: str) -> tuple[Ints, Ints]:
        if operand == nodes.MODULE:
            return self.matched.start, self.matched.end
        if operand == nodes.TSS:
            return (self.batch.records.tss[self.record],) * 2
        hits = self._hits(operand)
        return self.batch.hits.start[hits].min(axis=1), self.batch.ends[hits].max(axis=1)

    def _between(self, first: str, second: str) -> tuple[Ints, Ints]:
        (start1, end1), (start2, end2) = self._extent(first), self._extent(second)
        return np.minimum(end1, end2), np.maximum(start1, start2)

    def _gap(self, first: str, second: str) -> Ints:
        start, end = self._between(first, second)
        return end - start

    def _lead(self, first: str, second: str) -> Ints:
        """From the first's end to the second's start, in the module's direction."""
        (start1, end1), (start2, end2) = self._extent(first), self._extent(second)
        return np.where(self.matched.minus, start1 - end2, start2 - end1)

    def _repressors(self, line: nodes.Repressor) -> tuple[Ints, Ints]:
        """How many hits break the line, and one of them."""
        batch, records = self.batch, self.batch.records
        count, example = np.zeros((2, len(self.record)), np.int64)
        for motif in batch.motifs:
            if motif.name in line.motifs and len(hits := batch.hits_of([motif.name])):
                low, high = self._forbidden_starts(line, motif.width)
                starts = batch.hits.start[hits]
                first = np.searchsorted(starts, np.maximum(low, records.starts[self.record]))
                last = np.searchsorted(starts, np.minimum(high, records.ends[self.record]), "right")
                count += np.maximum(last - first, 0)
                example = np.where(last > first, hits[last - 1], example)
        return count, example

    def _forbidden_starts(self, line: nodes.Repressor, width: int) -> tuple[Ints, Ints]:
        if isinstance(line, nodes.NotBetween):
            start, end = self._between(line.first, line.second)
            return start, end - width
        reach = FAR if line.distance is None else line.distance
        leftward = self.matched.minus != (line.side == "upstream")
        low = np.where(leftward, self.matched.start - width - reach, self.matched.end)
        return low, low + reach
