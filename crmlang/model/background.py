"""The DNA that motifs are scored against: a base composition, or a Markov chain."""

from collections.abc import Sequence
from itertools import product

from attrs import frozen

BASES = "ACGT"
Shares = tuple[float, ...]  # one number for each of A, C, G and T


def normalised(values: Sequence[float]) -> Shares:
    """Shares that add up to 1. Nothing but zeros says nothing, so gives equal shares."""
    total = sum(values)
    return tuple(value / total if total else 1 / len(values) for value in values)


def contexts(length: int) -> list[str]:
    """All words of this length, in alphabetical order."""
    return ["".join(word) for word in product(BASES, repeat=length)]


@frozen(cache_hash=True)
class Background:
    """`chain` gives the next base's shares after each context. All numbers are as written."""

    shares: Shares = (0.25, 0.25, 0.25, 0.25)
    chain: tuple[tuple[str, Shares], ...] = ()

    @property
    def composition(self) -> Shares:
        return normalised(self.shares)

    @property
    def order(self) -> int:
        return max((len(context) for context, _ in self.chain), default=0)

    @property
    def rows(self) -> list[Shares]:
        """Of the `conditionals`. A context with one more base has the row `4 * row + 1 + base`."""
        return list(self.conditionals().values())

    def conditionals(self) -> dict[str, Shares]:
        """The next base's probabilities after every context up to the order, shortest first.

        A context without a row, which a record's first bases may need, loses its oldest letter.
        """
        written = dict(self.chain)
        table = {"": self.composition}
        for length in range(1, self.order + 1):
            for context in contexts(length):
                row = written.get(context)
                table[context] = normalised(row) if row else table[context[1:]]
        return table


UNIFORM = Background()
