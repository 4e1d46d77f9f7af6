"""Records that hold a match of a module, or that fail by one line alone.

Hits are planted in background DNA, and the matcher itself then judges each record.
"""

import numpy as np
from attrs import evolve

from crmlang.arrays import Bytes, Flags, Ints, ranges
from crmlang.diagnostics import error
from crmlang.hits.tails import losses_of
from crmlang.hmm.sampling import Drawn, check_size
from crmlang.io.sequences import OTHER
from crmlang.io.table import Labels
from crmlang.match.matcher import orientations
from crmlang.model.motif import Motif, Pattern
from crmlang.model.spec import ResolvedSpec
from crmlang.run.models import verdicts
from crmlang.run.sites import scanner_for
from crmlang.syntax import nodes
from crmlang.syntax.printer import print_line
from crmlang.workbench import simulation
from crmlang.workbench.sample.placing import Line, Placer, Planted
from crmlang.workbench.versions import relaxed, without_sites

DEFAULT_LENGTH = 1000

_BATCH_BASES, _FEWEST_TRIES = 1 << 22, 50
_PATIENCE = 12  # batches in a row without one good record
_REPAIRS = 8
_POOL = 2000
# Words are drawn from the motif itself first, and sharper or flatter if `score >=` needs that.
_SHARPNESS = (1.0, 2.0, 0.6, 5.0, 0.3)


def find_line(crm: nodes.Crm, wanted: str | int) -> Line:
    """A line by its number in the file, its text, or a part of the text that only it has."""
    text = " ".join(str(wanted).split())
    lines = [line for line in crm.lines if not isinstance(line, nodes.EitherOrientation)]
    found = [line for line in lines if text in (print_line(line), str(line.span.line))]
    found = found or [line for line in lines if text in print_line(line) and not text.isdigit()]
    if len(found) != 1:
        choices = "; ".join(f"{line.span.line}: {print_line(line)}" for line in found or lines)
        message = f"'{text}' names {len(found) or 'no'} lines of '{crm.name}' that can be broken"
        raise error("bad-option", message, hint=f"give the number or text of one of {choices}")
    return found[0]


class ModuleSampler:
    def __init__(
        self,
        spec: ResolvedSpec,
        crm: nodes.Crm,
        broken: Line | None,
        length: int | None,
        tss: int | None,
        random: np.random.Generator,
    ) -> None:
        self._spec, self._crm, self._broken, self._random = spec, crm, broken, random
        self._motifs = spec.motifs_of(crm)
        self._placer = Placer(crm, self._motifs, broken)
        self._length = length or max(DEFAULT_LENGTH, 2 * self._placer.room, 2 * (tss or 0))
        self._tss = self._length if tss is None else tss

    def draw(self, count: int) -> Drawn:
        check_size(count * (self._length + 1))
        batches: list[tuple[Bytes, Planted]] = []
        made = failures = 0
        while made < count:
            tries = max(min(max(count - made, _FEWEST_TRIES), _BATCH_BASES // self._length), 1)
            batches.append(self._batch(tries, _SHARPNESS[failures % len(_SHARPNESS)]))
            good = len(batches[-1][0])
            made, failures = made + good, 0 if good else failures + 1
            if failures > _PATIENCE * (1 + made):
                aim = f"breaks only '{print_line(self._broken)}'" if self._broken else "matches"
                message = f"found no record of {self._length:,} bases that {aim}"
                hint = "it may need another --length or --tss, or the other lines may rule it out"
                raise error("impossible", message, hint=hint)
        codes, placed = zip(*batches, strict=True)
        start, motif, minus = Planted.joined(placed).take(np.arange(count))
        start = start + np.arange(count)[:, None] * (self._length + 1)
        order = np.argsort(start, axis=None, kind="stable")
        start, motif, minus = start.take(order), motif.take(order), minus.take(order)
        names = Labels(motif, [str(each.name) for each in self._motifs])
        end = start + self._placer.widths[motif]
        return Drawn(np.concatenate(codes)[:count].ravel(), start, end, minus, names)

    def _batch(self, tries: int, sharpness: float) -> tuple[Bytes, Planted]:
        planted = self._place(tries)
        codes = simulation.blank(len(planted.start), self._length)
        for index, motif in enumerate(self._motifs):
            row, _ = hits = np.nonzero(planted.motif == index)
            words = self._random.choice(self._words(motif, sharpness), len(row))
            simulation.plant(codes, row, planted.start[hits], words, planted.minus[hits])
        free = codes == OTHER
        simulation.fill(codes, self._spec.background, self._random)
        bad = np.flatnonzero(~self._judge(codes)) if len(codes) else np.empty(0, np.int64)
        for _ in range(_REPAIRS):
            if len(bad):
                codes[bad] = self._without_chance_hits(codes[bad], free[bad])
                bad = bad[~self._judge(codes[bad])]
        good = np.delete(np.arange(len(codes)), bad)
        return codes[good], planted.take(good)

    def _place(self, tries: int) -> Planted:
        length, random = self._length, self._random
        mirrored = random.binomial(tries, 0.5) if len(orientations(self._crm)) > 1 else 0
        parts = [self._placer.place(tries - mirrored, length, self._tss, random)]
        if mirrored:
            start, motif, minus = self._placer.place(mirrored, length, length - self._tss, random)
            parts.append(Planted(length - start - self._placer.widths[motif], motif, ~minus))
        both = Planted.joined(parts)
        return both.take(random.permutation(len(both.start)))

    def _words(self, motif: Motif, sharpness: float) -> Ints:
        """Random hits of the motif, and its best word."""
        scanner = scanner_for((motif,), self._spec.background)
        (scoring,) = scanner.scorings
        sharpness *= 4 if isinstance(motif.profile, Pattern) else 1  # a mismatch costs few bits
        ladders = (scoring.composition * np.exp2(-sharpness * losses_of(scoring.weights))).cumsum(1)
        lots = self._random.random((_POOL, motif.width)) * ladders[:, -1]
        words = simulation.blank(_POOL, motif.width)
        words[:, :-1] = sum(lots >= rung for rung in ladders.T[:-1])
        start, lane, _ = scanner.hits(words.ravel())
        hits = words[start[lane == 0] // (motif.width + 1), :-1]
        return np.vstack((hits, scoring.weights.argmax(axis=1)))

    def _without_chance_hits(self, codes: Bytes, free: Flags) -> Bytes:
        scanner = scanner_for(self._motifs, self._spec.background)
        start, lane, _ = scanner.hits(codes.ravel())
        under = ranges(start, scanner.lane_widths[lane])
        codes.ravel()[under[free.ravel()[under]]] = OTHER
        simulation.fill(codes, self._spec.background, self._random)
        return codes

    def _judge(self, codes: Bytes) -> Flags:
        sequences = simulation.as_records(codes, self._tss)

        def matches(crm: nodes.Crm) -> Flags:
            if not crm.sites:
                return np.ones(len(codes), bool)
            spec = evolve(self._spec, models=(crm,))
            return verdicts(spec, crm.name, sequences).matches

        crm, broken = self._crm, self._broken
        if broken is None:
            return matches(crm)
        if isinstance(broken, nodes.Site) and not broken.strand:
            rest = without_sites(crm, [broken.name])
            # Lines on the whole module were met with this site in it.
            whole = [i for i, line in enumerate(rest.lines) if isinstance(line, nodes.MinScore)]
            return ~matches(crm) & matches(relaxed(rest, whole))
        return ~matches(crm) & matches(relaxed(crm, [crm.lines.index(broken)]))
