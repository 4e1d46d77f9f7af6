"""Versions of a module with a line taken out or loosened."""

from collections.abc import Collection

from attrs import evolve

from crmlang.syntax import nodes

ANY_GAP = 1 << 40

Stretchable = nodes.Within | nodes.Before | nodes.MaxSpan


def conditions(crm: nodes.Crm) -> list[int]:
    """The lines that hits of the sites can break. Of a site's line, that is its strand."""
    return [
        index
        for index, line in enumerate(crm.lines)
        if (line.strand if isinstance(line, nodes.Site) else line != nodes.EitherOrientation())
    ]


def relaxed(crm: nodes.Crm, dropped: Collection[int]) -> nodes.Crm:
    """Without these conditions. A site stays, and loses its strand."""
    lines = (
        evolve(line, strand=None) if isinstance(line, nodes.Site) and index in dropped else line
        for index, line in enumerate(crm.lines)
        if isinstance(line, nodes.Site) or index not in dropped
    )
    return evolve(crm, lines=tuple(lines))


def without_sites(crm: nodes.Crm, names: Collection[str]) -> nodes.Crm:
    """Without these sites, and without the lines that name them."""

    def stays(line: nodes.Line) -> bool:
        if isinstance(line, nodes.PairRule):
            return line.first not in names and line.second not in names
        return not (isinstance(line, nodes.Site) and line.name in names)

    return evolve(crm, lines=tuple(filter(stays, crm.lines)))


def stretched(crm: nodes.Crm, index: int, bases: int) -> nodes.Crm:
    """With a line on distance or order that may be missed by so many bases."""
    line = crm.lines[index]
    match line:
        case nodes.Within():
            line = evolve(line, distance=line.distance + bases)
        case nodes.MaxSpan():
            line = evolve(line, length=line.length + bases)
        case nodes.Before():
            low, high = gap_range(line)
            line = evolve(line, gap=(low - bases, high + bases))
    return evolve(crm, lines=(*crm.lines[:index], line, *crm.lines[index + 1 :]))


def gap_range(line: nodes.Before) -> tuple[int, int]:
    return line.gap or (0, ANY_GAP)
