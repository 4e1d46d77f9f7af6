"""Made-up data sets in which one aspect alone tells the classes apart.

Negatives hold near misses of the planted module, and both classes hold sites of other motifs.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from crmlang.io.sequences import reverse_complement
from crmlang.model.motif import Matrix, Motif
from crmlang.model.spec import ResolvedSpec
from crmlang.syntax import nodes

LENGTH = 400
WIDTH = 10
_GRID = 12  # sites are planted in cells of this size, so that none overlaps another
_CELLS = LENGTH // _GRID


class Case(NamedTuple):
    """`layout` gives a record's (motif, cell, strand) from its label and three random cells."""

    aspect: str
    motifs: str  # those that a model of it must name
    layout: Callable[[bool, list[int], np.random.Generator], list[tuple[str, int, str]]]


def _sites(positive, cells, random):
    names = "AB" if positive else random.choice(["A", "B", "AA", "BB"])
    return [(name, cell, "") for name, cell in zip(names, random.permutation(cells), strict=False)]


def _alternatives(positive, cells, random):
    return [(random.choice(["A", "B"]) if positive else "C", random.choice(cells), "")]


def _distance(positive, _, random):
    apart = random.integers(1, 4) if positive else random.integers(7, _CELLS // 2)
    first = random.integers(_CELLS - apart)
    return list(zip(random.permutation(["A", "B"]), (first, first + apart), ("", ""), strict=True))


def _position(positive, _, random):
    return [("A", random.integers(*((_CELLS - 8, _CELLS) if positive else (0, _CELLS - 12))), "")]


def _order(positive, cells, random):
    return list(
        zip("AB" if positive else "BA", np.delete(cells, random.integers(3)), ("", ""), strict=True)
    )


def _strand(positive, cells, random):
    return [("A", random.choice(cells), "+" if positive else "-")]


def _between(positive, cells, random):
    ends, spot = list(random.permutation(["A", "B"])), random.choice([0, 2]) if positive else 1
    return list(zip([*ends[:spot], "C", *ends[spot:]], cells, ("",) * 3, strict=True))


def _upstream(positive, cells, random):
    first, second = np.delete(cells, random.integers(3))
    if positive:
        return [("A", first, "")] + [("C", second, "")] * random.integers(2)
    return [("C", first, ""), ("A", second, "")]


CASES = {
    "two sites": Case("sites", "AB", _sites),
    "either of two motifs": Case("alternatives", "AB", _alternatives),
    "distance of a pair": Case("distance", "AB", _distance),
    "distance to the TSS": Case("distance", "A", _position),
    "order": Case("order", "AB", _order),
    "strand": Case("strand", "A", _strand),
    "repressor between": Case("repressors", "ABC", _between),
    "repressor upstream": Case("repressors", "AC", _upstream),
}


def plant(case: Case, seed: int, records: int = 100, names: str = "ABCDEFGHIJ"):
    """Positives, negatives and the candidates. The last two motifs are decoys in every record."""
    random = np.random.default_rng(seed)
    shares = {name: np.eye(4)[random.integers(4, size=WIDTH)] * 0.96 + 0.01 for name in names}
    motifs = [
        Motif(n, Matrix("counts", tuple(map(tuple, (100 * s).round().tolist()))))
        for n, s in shares.items()
    ]

    def record(positive: bool) -> str:
        dna = bytearray(random.choice(list(b"ACGT"), LENGTH).tolist())
        sites = case.layout(positive, sorted(random.choice(_CELLS, 3, replace=False)), random)
        free = np.setdiff1d(np.arange(_CELLS), [cell for _, cell, _ in sites])
        sites += zip(names[-2:], random.permutation(free), ("", ""), strict=False)
        for name, cell, strand in sites:
            word = bytes(b"ACGT"[random.choice(4, p=row)] for row in shares[name])
            minus = (strand or random.choice(["+", "-"])) == "-"
            start = cell * _GRID + random.integers(_GRID - WIDTH + 1)
            dna[start : start + WIDTH] = reverse_complement(word) if minus else word
        return dna.decode()

    classes = [
        {f"{role}{number}": record(role == "pos") for number in range(records)}
        for role in ("pos", "neg")
    ]
    return *classes, ResolvedSpec(motifs=tuple(motifs))


def aspects_of(crm: nodes.Crm) -> set[str]:
    gaps = [rule for rule in crm.of_kind(nodes.Before) if rule.gap]
    uses = {
        "sites": sum(site.copies for site in crm.sites) > 1,
        "alternatives": any(len(site.motifs) > 1 for site in crm.sites),
        "distance": gaps or crm.of_kind(nodes.Within | nodes.MaxSpan),
        "order": any(rule.second != nodes.TSS for rule in crm.of_kind(nodes.Before)),
        "strand": crm.of_kind(nodes.Strands) or any(site.strand for site in crm.sites),
        "repressors": crm.of_kind(nodes.Repressor),
    }
    return {aspect for aspect, used in uses.items() if used}


def is_recovered(case: Case, crm: nodes.Crm) -> bool:
    """Whether the model has the planted motifs and aspect, and nothing else."""
    needed = {case.aspect}
    if case.aspect != "alternatives" and "B" in case.motifs:
        needed.add("sites")  # a pair needs two
    return aspects_of(crm) == needed and set(crm.motifs) == set(case.motifs)
