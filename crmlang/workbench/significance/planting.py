"""Records of background that each hold one planted placing of a module.

The expected number of reported matches is a sum over all placings of the chance that each is
reported. A planted one that `scan` does report is a draw from that sum, with a known weight.
"""

from typing import NamedTuple

import numpy as np

from crmlang.arrays import Flags, Floats, Ints
from crmlang.hits.scanner import Scanner
from crmlang.io.sequences import Sequences
from crmlang.match.matcher import Matcher, orientations
from crmlang.model.geometry import MODULE_END, MODULE_START, TSS_POINT
from crmlang.syntax import nodes
from crmlang.workbench import simulation
from crmlang.workbench.significance.words import TILTS, Words


class Planted(NamedTuple):
    """By record. `start` and `lane` are laid out like the hits of a match."""

    sequences: Sequences
    start: Ints
    lane: Ints
    minus: Flags
    weight: Floats


class Planter:
    def __init__(self, matcher: Matcher, scanner: Scanner) -> None:
        self._crm, self._geometry, self._scanner = matcher.crm, matcher.geometry, scanner
        used = {scanner.names.index(name) for site in self._crm.sites for name in site.motifs}
        self._words = {motif: Words(scanner.scorings[motif]) for motif in sorted(used)}

    def plant(self, count: int, length: int, tss: int, random: np.random.Generator) -> Planted:
        """Of `count` tries, those that fit. The others have the weight 0."""
        turns = len(orientations(self._crm))
        minus = random.integers(turns, size=count) == 1
        placer = _Placer(np.array(self._geometry.most), length, np.where(minus, length - tss, tss))
        tilt, chances = random.integers(len(TILTS), size=count), np.zeros((count, len(TILTS)))
        parts = []
        for site in self._crm.sites:
            motifs, chance = self._choose_motifs(site, tilt, random)
            parts.append(self._place(site, motifs, placer, random))
            chances += chance
        start, lane = (np.hstack(columns)[placer.fits] for columns in zip(*parts, strict=True))
        minus, ways = minus[placer.fits], placer.log_ways[placer.fits] + np.log(turns)
        start = np.where(minus[:, None], length - start - self._scanner.lane_widths[lane], start)
        lane ^= minus[:, None]

        tilt, chances = tilt[placer.fits], chances[placer.fits]
        codes, written = simulation.blank(len(start), length), []
        for motif, words in self._words.items():
            row, column = np.nonzero(lane >> 1 == motif)
            word, chance = words.draw(tilt[row], random)
            at, word = simulation.plant(codes, row, start[row, column], word, lane[row, column] & 1)
            np.add.at(chances, row, chance)
            written.append((row, at, word))
        whole = np.ones(len(start), bool)
        for row, at, word in written:  # sites that overlap must agree on their bases
            whole[row[(codes[at] != word).any(axis=1)]] = False
        drawn = np.logaddexp.reduce(chances, axis=1) - np.log(len(TILTS))
        unaided = simulation.fill(codes := codes[whole], self._scanner.background, random)
        sequences = simulation.as_records(codes, tss)
        weight = np.exp((ways - drawn)[whole] + unaided)
        start = start[whole] + sequences.records.starts[:, None]
        return Planted(sequences, start, lane[whole], minus[whole], weight)

    def _choose_motifs(
        self, site: nodes.Site, tilt: Ints, random: np.random.Generator
    ) -> tuple[Ints, Floats]:
        """A motif for each of the site's hits, and the log chance of that under every tilt."""
        motifs = np.unique([self._scanner.names.index(name) for name in site.motifs])
        masses = np.array([self._words[motif].log_mass for motif in motifs.tolist()])
        chances = masses - np.logaddexp.reduce(masses)
        noise = random.gumbel(size=(len(tilt), site.copies, len(motifs)))
        chosen = (chances.T[tilt, None] + noise).argmax(axis=2)
        return motifs[chosen], chances[chosen].sum(axis=1)

    def _place(
        self, site: nodes.Site, motif: Ints, placer: "_Placer", random: np.random.Generator
    ) -> tuple[Ints, Ints]:
        tied = any(site.name in (r.first, r.second) for r in self._crm.of_kind(nodes.Strands))
        free_strands = 0 if site.strand else 1 if tied else site.copies
        minus = random.integers(2, size=(len(motif), free_strands)) if free_strands else 0
        lane = 2 * motif + minus + (site.strand == "-")
        placer.log_ways += free_strands * np.log(2)
        ends = self._geometry.ends(site.name)
        return placer.place(*ends, self._scanner.lane_widths[lane], random), lane


class _Placer:
    """Pins points one by one, each anywhere in the window that the earlier ones leave it."""

    def __init__(self, most: Floats, length: int, tss: Ints) -> None:
        self._most = most
        self._low = np.full((len(most), len(tss)), -np.inf)
        self._high = -self._low
        self.fits, self.log_ways = np.ones(len(tss), bool), np.zeros(len(tss))
        self._narrow(MODULE_START, 0, length)
        self._narrow(MODULE_END, 0, length)
        self._narrow(TSS_POINT, tss, tss)

    def place(self, first: int, last: int, widths: Ints, random: np.random.Generator) -> Ints:
        """The starts of a site's hits, between its two points."""
        total, inner = widths.sum(axis=1), widths.shape[1] - 2
        earliest = self._low[last] - total if inner < 0 else -np.inf
        start = self._pin(first, earliest, self._high[last] - total, random)
        if inner < 0:
            self._narrow(last, start + total, start + total)
            return start[:, None]
        # Wide groups have far more placings than tight ones, though fewer of them are minimal.
        end = self._pin(last, start + total, np.inf, random, 1 + 0.7 * inner)
        free = np.maximum(end - start - total, 0)
        # This makes every way of sharing the free bases among the gaps equally likely.
        gaps = random.multinomial(free, random.dirichlet(np.ones(inner + 1), len(free)))
        self.log_ways += np.log1p(free[:, None] / np.arange(1, inner + 1)).sum(axis=1)
        return np.column_stack((start, gaps + widths[:, :-1])).cumsum(axis=1)

    def _pin(
        self,
        point: int,
        low: Floats | Ints | float,
        high: Floats | float,
        random: np.random.Generator,
        power: float = 1,
    ) -> Ints:
        """A `power` over 1 favours the window's far end."""
        low, high = np.maximum(low, self._low[point]), np.minimum(high, self._high[point])
        self.fits &= low <= high
        choices = np.where(self.fits, high - low + 1, 1).astype(np.int64)
        step = np.minimum(np.floor(random.random(len(low)) ** (1 / power) * choices), choices - 1)
        at: Ints = (np.where(self.fits, low, 0) + step).astype(np.int64)
        self.log_ways -= np.log(((step + 1) / choices) ** power - (step / choices) ** power)
        self._narrow(point, at, at)
        return at

    def _narrow(self, point: int, low: Ints | int, high: Ints | int) -> None:
        self._low = np.maximum(self._low, low - self._most[:, point, None])
        self._high = np.minimum(self._high, high + self._most[point, :, None])
