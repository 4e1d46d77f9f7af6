"""The scores, sites and posterior tracks of `hmm` and `ensemble` models, on whole records."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from crmlang.arrays import Floats, Ints
from crmlang.diagnostics import error, remarks, suggest
from crmlang.hits.scoring import Scoring
from crmlang.hmm.decoding import Sites, clusters, decode, in_company, site_bits
from crmlang.hmm.engine import Engine
from crmlang.hmm.layout import BEST, DOUBLE
from crmlang.hmm.network import Network
from crmlang.hmm.numbers import Arithmetic
from crmlang.hmm.sweeps import Candidates, Wanted
from crmlang.hmm.tracks import Alphabet, chain_bits
from crmlang.io.placing import extent, place, region_column
from crmlang.io.sequences import Sequences
from crmlang.io.table import Column, Labels, Table
from crmlang.model.background import UNIFORM
from crmlang.model.hmm import LEAST_POSTERIOR
from crmlang.model.motif import SCORE_TOLERANCE
from crmlang.model.spec import ResolvedSpec
from crmlang.syntax import nodes
from crmlang.wording import listed
from crmlang.workers import Workers

MODULE_GAP = 100
TRACK_DECIMALS = 3


@frozen
class Decoding:
    """How sites are chosen. `docs/hmm.md` describes the options of the same names."""

    viterbi: bool = False
    min_posterior: float | None = None
    min_bits: float | None = None
    within: int | None = None
    modules: bool = False

    def __attrs_post_init__(self) -> None:
        if self.min_posterior is not None and not LEAST_POSTERIOR <= self.min_posterior <= 1:
            raise error("bad-option", f"the least posterior must be from {LEAST_POSTERIOR} to 1")
        if self.min_bits is not None and math.isnan(self.min_bits):
            raise error("bad-option", "the least score in bits must be a number")
        if self.within is not None and self.within < 0:
            raise error("bad-option", "a distance cannot be negative")


class Hmms:
    """One `hmm`, or one `ensemble`."""

    def __init__(self, spec: ResolvedSpec, model: nodes.Hmm | nodes.Ensemble) -> None:
        self.spec, self.model, self.motifs = spec, model, spec.motifs_of(model)
        ensemble = model if isinstance(model, nodes.Ensemble) else None
        self._members = ensemble.members if ensemble else (nodes.Member(model.name),)
        self._threshold = ensemble.threshold if ensemble else 0.0
        hmms = [spec.hmm(name) for name in (ensemble.uses if ensemble else (model.name,))]
        self._alphabet = Alphabet(
            self.motifs, spec.background.composition, max(h.order for h in hmms)
        )
        self._networks = {h.name: Network(h, self.motifs, self._alphabet.order) for h in hmms}
        self._decoders = [self._networks[member.model] for member in self._members]
        self._warned = False

    def _engine(self, sequences: Sequences, arithmetic: Arithmetic = DOUBLE) -> Engine:
        rows = max(network.step_rows for network in self._networks.values())
        return Engine(sequences, self._alphabet, rows, arithmetic)

    def scores(self, sequences: Sequences, workers: Workers) -> dict[str, Floats | Ints]:
        """The columns `score`, `match` and `loglik`. An ensemble has no likelihood."""
        engine = self._engine(sequences)
        uniform, background = chain_bits(sequences, (UNIFORM, self.spec.background))
        bits = {
            name: engine.run(network, network.initial, workers=workers).bits + uniform
            for name, network in self._networks.items()
        }
        self._report_impossible(sequences, np.min(list(bits.values()), axis=0))
        with np.errstate(invalid="ignore"):
            odds = [
                bits[m.model] - (bits[m.versus] if m.versus else background) for m in self._members
            ]
            score = np.mean(odds, axis=0)
        score[np.isnan(score)] = -np.inf
        loglik = bits.get(self.model.name, np.full(len(score), np.nan)) * math.log(2)
        return {"score": score, "match": (score >= self._threshold).astype(int), "loglik": loglik}

    def sites(self, sequences: Sequences, how: Decoding, workers: Workers) -> tuple[Sites, Floats]:
        """The decoded sites, and the score of each in bits."""

        def words(arithmetic: Arithmetic) -> list[Candidates]:
            engine, wanted = self._engine(sequences, arithmetic), Wanted(floor=LEAST_POSTERIOR)
            outcomes = [engine.run(each, each.initial, wanted, workers) for each in self._decoders]
            self._report_impossible(sequences, np.min([each.bits for each in outcomes], axis=0))
            return [outcome.sites for outcome in outcomes]

        least, distance = how.min_posterior, _distance(how)
        plain = least is None and distance is None and not how.viterbi
        if plain and isinstance(self.model, nodes.Ensemble):
            least = self.model.min_posterior
        widths = np.array([motif.width for motif in self.motifs], int)
        sites = decode(words(DOUBLE), widths, words(BEST) if how.viterbi else (), least)
        bits = site_bits(sequences, sites, self.motifs, self.spec.background)
        cutoffs = self._cutoffs[sites.motif] if how.min_bits is None else how.min_bits
        kept = np.flatnonzero(bits >= cutoffs - SCORE_TOLERANCE)
        if distance is not None:
            record = sequences.records.index_at(sites.start[kept] + sequences.origin)
            kept = kept[in_company(clusters(sites.start[kept], sites.end[kept], record, distance))]
        return sites.take(kept), bits[kept]

    @cached_property
    def _cutoffs(self) -> Floats:
        """Only a written `where` holds: the model itself weighs a word against its place."""
        background = self.spec.background
        return np.array(
            [Scoring(m, background).threshold if m.cutoff else -np.inf for m in self.motifs]
        )

    def scan(self, sequences: Sequences, how: Decoding, workers: Workers) -> tuple[Table, Ints]:
        """Sites or modules, and where each starts on the axis."""
        sites, bits = self.sites(sequences, how, workers)
        records = sequences.records
        start, end = sites.start + sequences.origin, sites.end + sequences.origin
        record = records.index_at(start)
        motif = Labels(sites.motif, [str(motif.name) for motif in self.motifs])
        if not how.modules:
            votes = {"votes": sites.votes} if isinstance(self.model, nodes.Ensemble) else {}
            own: dict[str, Column] = {
                "score": sites.score,
                "motif": motif,
                "posterior": sites.posterior,
                "bits": bits,
            }
            where = place(records, record, start, end, sites.minus)
            columns = {
                **where,
                "model": Labels.repeated(self.model.name, len(start)),
                **own,
                **votes,
            }
            return Table({**columns, **region_column(records, record)}), start
        module = clusters(start, end, record, _distance(how) or 0)
        first = np.flatnonzero(np.diff(module, prepend=-1))
        where = extent(records, record, start, end, sites.minus)
        parts = Table({"match": module, "site": motif, "motif": motif, **where, "score": bits})
        start, end, record = start[first], np.maximum.reduceat(end, first), record[first]
        columns = {
            **place(records, record, start, end, np.zeros(len(first), bool)),
            "model": Labels.repeated(self.model.name, len(first)),
            "score": np.add.reduceat(sites.score * bits, first),
            **region_column(records, record),
        }
        return Table(columns, parts.take(np.lexsort((parts["start"], module)))), start

    def track(
        self, sequences: Sequences, blocks: Sequence[str], workers: Workers
    ) -> Iterator[Table]:
        """Runs of bases with one rounded posterior of lying in these blocks, or in a site."""
        engine, records = self._engine(sequences), sequences.records
        tracks = [
            engine.occupancy(network, network.initial, chosen, workers)
            for network, chosen in zip(self._decoders, self._chosen(blocks), strict=True)
        ]
        for parts in zip(*tracks, strict=True):
            level = np.mean([levels for _, levels in parts], axis=0).round(TRACK_DECIMALS)
            edges = np.flatnonzero(np.diff(level, prepend=0, append=0))
            runs = np.flatnonzero(level[edges[:-1]] > 0)
            start, end = (edges[runs + at] + parts[0][0] + sequences.origin for at in (0, 1))
            where = place(records, records.index_at(start), start, end, np.zeros(len(runs), bool))
            del where["strand"]
            yield Table({**where, "posterior": level[edges[runs]]})

    def _chosen(self, names: Sequence[str]) -> list[Ints]:
        known = [block.name for network in self._decoders for block in network.blocks]
        for name in (name for name in names if name not in known):
            hint = suggest(name, known, f"it has {', '.join(dict.fromkeys(known))}")
            raise error("unknown-block", f"'{self.model.name}' has no block '{name}'", hint=hint)
        return [
            np.flatnonzero([b.name in names if names else bool(b.motif) for b in network.blocks])
            for network in self._decoders
        ]

    def _report_impossible(self, sequences: Sequences, bits: Floats) -> None:
        names = sequences.records[np.flatnonzero(bits == -np.inf)].names
        if names.lengths.any() and not self._warned:
            self._warned = True
            consequence = "such a record has a probability of 0, and no sites"
            remarks.warning(f"'{self.model.name}' cannot produce {listed(names)}: {consequence}")


def _distance(how: Decoding) -> int | None:
    return MODULE_GAP if how.modules and how.within is None else how.within
