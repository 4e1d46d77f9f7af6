"""Records that hold a match of a module, or that fail by one line alone.

Hits are planted in background DNA, and the matcher itself then judges each record.
"""

from random import Random

import numpy as np
from attrs import evolve

from crmlang.arrays import Bytes, Flags, Ints, ranges
from crmlang.diagnostics import error
from crmlang.hmm.sampling import Drawn, check_size, draw_background
from crmlang.io.sequences import OTHER, Sequences
from crmlang.model.motif import Motif, Pattern
from crmlang.model.spec import ResolvedSpec
from crmlang.run.models import verdicts
from crmlang.run.sites import scanner_for
from crmlang.syntax import nodes
from crmlang.syntax.printer import print_line
from crmlang.workbench.sample.placing import Line, Placer, Planted
from crmlang.workbench.versions import relaxed, without_sites

LETTERS = np.frombuffer(b"ACGT\n", np.uint8)
DEFAULT_LENGTH = 1000

_BATCH_BASES, _FEWEST_TRIES, _MOST_TRIES = 1 << 21, 50, 1000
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
        self._placer = Placer(crm, {motif.name: motif for motif in self._motifs}, broken)
        self._length = length or max(DEFAULT_LENGTH, 2 * self._placer.room, 2 * (tss or 0))
        self._tss = self._length if tss is None else tss
        self._lots = Random(int(random.integers(1 << 62)))

    def draw(self, count: int) -> Drawn:
        check_size(count * (self._length + 1))
        records: list[tuple[Bytes, list[Planted]]] = []
        failures = 0
        while len(records) < count:
            tries = min(max(count - len(records), _FEWEST_TRIES), _MOST_TRIES)
            tries = max(min(tries, _BATCH_BASES // self._length), 1)
            good = self._batch(tries, _SHARPNESS[failures % len(_SHARPNESS)])
            records, failures = records + good, 0 if good else failures + 1
            if failures > _PATIENCE * (1 + len(records)):
                aim = f"breaks only '{print_line(self._broken)}'" if self._broken else "matches"
                message = f"found no record of {self._length:,} bases that {aim}"
                hint = "it may need another --length or --tss, or the other lines may rule it out"
                raise error("impossible", message, hint=hint)
        rows, placed = zip(*records[:count], strict=True)
        sites = [
            (index * (self._length + 1) + hit.start, hit)
            for index, hits in enumerate(placed)
            for hit in sorted(hits, key=lambda hit: hit.start)
        ]
        start = np.array([at for at, _ in sites], int)
        end = start + np.array([hit.motif.width for _, hit in sites], int)
        minus = np.array([hit.minus for _, hit in sites], bool)
        return Drawn(np.concatenate(rows), start, end, minus, [hit.motif.name for _, hit in sites])

    def _batch(self, tries: int, sharpness: float) -> list[tuple[Bytes, list[Planted]]]:
        placed = [hits for hits in (self._place() for _ in range(tries)) if hits]
        if not placed:
            return []
        placed = [[hit for hit in hits if hit.start >= 0] for hits in placed]
        codes = np.full((len(placed), self._length + 1), OTHER, np.uint8)
        codes[:, :-1] = draw_background(
            self._spec.background, len(placed), self._length, self._random
        )
        free, pools = codes < OTHER, {m: self._words(m, sharpness) for m in self._motifs}
        for row, hits in enumerate(placed):
            for start, motif, minus in hits:
                word = pools[motif][self._lots.randrange(len(pools[motif]))]
                codes[row, start : start + len(word)] = 3 - word[::-1] if minus else word
                free[row, start : start + len(word)] = False
        good = self._judge(codes)
        for _ in range(_REPAIRS):
            if good.all():
                break
            self._redraw_chance_hits(codes.ravel(), (free & ~good[:, None]).ravel())
            good = self._judge(codes)
        return [(codes[row], placed[row]) for row in np.flatnonzero(good)]

    def _place(self) -> list[Planted]:
        length = self._length
        if not self._crm.of_kind(nodes.EitherOrientation) or self._lots.random() < 0.5:
            return self._placer.place(length, self._tss, self._lots)
        return [
            Planted(length - start - motif.width if start >= 0 else start, motif, not minus)
            for start, motif, minus in self._placer.place(length, length - self._tss, self._lots)
        ]

    def _words(self, motif: Motif, sharpness: float) -> Bytes:
        """Random hits of the motif, and its best word."""
        background = self._spec.background
        weights = np.array(motif.profile.weights(background.composition))
        sharpness *= 4 if isinstance(motif.profile, Pattern) else 1  # a mismatch costs few bits
        noise = self._random.gumbel(size=(_POOL, *weights.shape))
        words = np.argmax(
            np.log(background.composition) + sharpness * np.log(2) * weights + noise, 2
        )
        line = np.pad(words, ((0, 0), (0, 1)), constant_values=OTHER).astype(np.uint8).ravel()
        start, lane, _ = scanner_for((motif,), background).hits(line)
        hits: Ints = words[start[lane == 0] // (motif.width + 1)]
        return np.vstack((hits, weights.argmax(axis=1))).astype(np.uint8)

    def _redraw_chance_hits(self, codes: Bytes, free: Flags) -> None:
        scanner = scanner_for(self._motifs, self._spec.background)
        start, lane, _ = scanner.hits(codes)
        under = np.unique(ranges(start, scanner.lane_widths[lane]))
        under = under[free[under]]
        codes[under] = self._random.choice(4, len(under), p=self._spec.background.composition)

    def _judge(self, codes: Bytes) -> Flags:
        sequences = Sequences.of([""] * len(codes), [LETTERS[row[:-1]].tobytes() for row in codes])
        records = evolve(sequences.records, tss=sequences.records.starts + self._tss)

        def matches(crm: nodes.Crm) -> Flags:
            if not crm.sites:
                return np.ones(len(codes), bool)
            spec = evolve(self._spec, models=(crm,))
            return verdicts(spec, crm.name, evolve(sequences, records=records)).matches

        crm, broken = self._crm, self._broken
        if broken is None:
            return matches(crm)
        if isinstance(broken, nodes.Site) and not broken.strand:
            rest = without_sites(crm, [broken.name])
            # Lines on the whole module were met with this site in it.
            whole = [i for i, line in enumerate(rest.lines) if isinstance(line, nodes.MinScore)]
            return ~matches(crm) & matches(relaxed(rest, whole))
        return ~matches(crm) & matches(relaxed(crm, [crm.lines.index(broken)]))
