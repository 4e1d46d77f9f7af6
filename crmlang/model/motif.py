"""Motifs, and their scores in bits."""

import math
from collections.abc import Iterable

from attrs import evolve, field, frozen

from crmlang.diagnostics import NOWHERE, Span
from crmlang.model.background import BASES, Background, Shares, contexts, normalised
from crmlang.syntax.nodes import Cutoff, MatrixKind

DEFAULT_PSEUDOCOUNT = 0.25
DEFAULT_P = 1e-4
# Scores closer than this are equal: sums of different logarithms can tie on paper.
SCORE_TOLERANCE = 1e-7
SUM_TOLERANCE = 0.021  # four probabilities, each rounded to two decimals
LARGEST_CELL = {"counts": 1e15, "probabilities": 1 + SUM_TOLERANCE, "logodds": 100}

IUPAC = {
    "A": "A", "C": "C", "G": "G", "T": "T",
    "M": "AC", "R": "AG", "W": "AT", "S": "CG", "Y": "CT", "K": "GT",
    "V": "ACG", "H": "ACT", "D": "AGT", "B": "CGT", "N": "ACGT",
}  # fmt: skip
COMPLEMENT = str.maketrans("ACGTMRWSYKVHDBN", "TGCAKYWSRMBDHVN")

Columns = tuple[Shares, ...]  # one for each position of a motif


@frozen
class Pattern:
    """IUPAC letters, in upper case."""

    letters: str

    @property
    def width(self) -> int:
        return len(self.letters)

    @property
    def consensus(self) -> str:
        return self.letters

    @property
    def allowed(self) -> tuple[tuple[bool, ...], ...]:
        return tuple(tuple(base in IUPAC[code] for base in BASES) for code in self.letters)

    def reverse_complement(self) -> "Pattern":
        return Pattern(self.letters[::-1].translate(COMPLEMENT))

    def probabilities(self, composition: Shares) -> Columns:
        return tuple(normalised(_times(allowed, composition)) for allowed in self.allowed)

    def weights(self, composition: Shares) -> Columns:
        shares = (sum(_times(allowed, composition)) for allowed in self.allowed)
        return tuple(
            tuple(max(0.0, -math.log2(share)) if fits else 0.0 for fits in allowed)
            for allowed, share in zip(self.allowed, shares, strict=True)
        )


@frozen
class Matrix:
    """Numbers as written. `pseudocount` applies to counts alone; log-odds are in bits."""

    kind: MatrixKind
    rows: Columns
    pseudocount: float = DEFAULT_PSEUDOCOUNT

    @classmethod
    def of(cls, kind: MatrixKind, rows: Iterable[Iterable[float]]) -> "Matrix":
        return cls(kind, tuple(tuple(map(float, row)) for row in rows))

    @property
    def width(self) -> int:
        return len(self.rows)

    @property
    def consensus(self) -> str:
        return "".join(BASES[row.index(max(row))] for row in self.rows)

    def reverse_complement(self) -> "Matrix":
        return evolve(self, rows=tuple(row[::-1] for row in reversed(self.rows)))

    def probabilities(self, composition: Shares) -> Columns:
        if self.kind == "logodds":
            odds = (tuple(2.0 ** (bits - max(row)) for bits in row) for row in self.rows)
            return tuple(normalised(_times(row, composition)) for row in odds)
        extra = self.pseudocount if self.kind == "counts" else 0.0
        return tuple(normalised([value + extra for value in row]) for row in self.rows)

    def weights(self, composition: Shares) -> Columns:
        """A probability of 0 gives minus infinity: no hit has that letter there."""
        if self.kind == "logodds":
            return self.rows
        return tuple(
            tuple(_log2(p / share) for p, share in zip(row, composition, strict=True))
            for row in self.probabilities(composition)
        )


@frozen(cache_hash=True)
class Motif:
    """Without a cut-off, a matrix takes `DEFAULT_P` or its best word, and a pattern is exact."""

    name: str
    profile: Pattern | Matrix
    cutoff: Cutoff | None = None
    origin: str = field(default="", eq=False)  # where the numbers came from, for people
    span: Span = field(default=NOWHERE, eq=False, repr=False)

    @property
    def width(self) -> int:
        return self.profile.width

    @property
    def effective_cutoff(self) -> Cutoff:
        if isinstance(self.profile, Pattern):
            return self.cutoff or Cutoff("mismatches", 0)
        return self.cutoff or Cutoff("p", DEFAULT_P)

    @property
    def mismatches(self) -> int | None:
        """How many are allowed, if that and not the score decides what is a hit."""
        cutoff = self.effective_cutoff
        return int(cutoff.value) if cutoff.measure == "mismatches" else None

    def score_range(self, composition: Shares) -> tuple[float, float]:
        """The scores of the worst possible word and of the best."""
        weights = self.profile.weights(composition)
        worst = sum(min(bits for bits in row if bits > -math.inf) for row in weights)
        return worst, sum(map(max, weights))

    def best_p(self, composition: Shares) -> float:
        """The chance that a word of this composition scores as well as the best one."""
        return math.prod(
            sum(_times(tuple(bits >= max(row) - SCORE_TOLERANCE for bits in row), composition))
            for row in self.profile.weights(composition)
        )

    def best_score(self, background: Background) -> float:
        """The highest score of any word in any context."""
        composition = background.composition
        if not background.order or isinstance(self.profile, Pattern):
            return self.score_range(composition)[1]
        surprises = {
            context: [math.log2(share / p) for share, p in zip(composition, row, strict=True)]
            for context, row in background.conditionals().items()
        }
        best = dict.fromkeys(surprises, 0.0)
        for row in self.profile.weights(composition):
            longer = dict.fromkeys(contexts(background.order), -math.inf)
            for context, score in best.items():
                for base, bits, extra in zip(BASES, row, surprises[context], strict=True):
                    after = (context + base)[-background.order :]
                    longer[after] = max(longer.get(after, -math.inf), score + bits + extra)
            best = longer
        return max(best.values())


def _times(factors: tuple[float, ...], composition: Shares) -> list[float]:
    return [factor * share for factor, share in zip(factors, composition, strict=True)]


def _log2(ratio: float) -> float:
    return math.log2(ratio) if ratio else -math.inf
