"""What a module's diagram shows: things in a row along the DNA, and measures between them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from attrs import frozen

from crmlang.model.geometry import Geometry
from crmlang.model.spec import ResolvedSpec
from crmlang.report.draw.canvas import short
from crmlang.syntax import nodes
from crmlang.syntax.printer import number, print_line

Thing = nodes.Site | nodes.Repressor | None  # None is the TSS
Edge = tuple[int, Literal[-1, 1]]  # a place in the row, and the left or right side of its thing


@frozen
class Measure:
    left: Edge
    right: Edge
    label: str
    kind: Literal["distance", "strands", "repressor"] = "distance"
    arrow: int = 0  # 1 if the left thing must come first, -1 if the right one


class ModulePlan:
    def __init__(self, crm: nodes.Crm, spec: ResolvedSpec) -> None:
        self._crm, self._geometry = crm, Geometry(crm, spec.motif_named)
        self._pairs = [rule for rule in crm.rules if isinstance(rule, nodes.PairRule)]
        self.row: list[Thing] = self._in_order()
        self._add_repressors()
        self.measures: list[Measure] = []
        self.notes: list[str] = []
        for rule in dict.fromkeys(crm.rules):
            self._show(rule)
        sites = [thing.name for thing in self.row if isinstance(thing, nodes.Site)]
        if not all(self._precedes(*pair) for pair in pairwise(sites)):
            self.notes.append("sites may lie in any order that the arrows allow")

    def extent(self, operand: str) -> tuple[int, int]:
        """The first and the last place of a site, the module or the TSS."""
        places = [
            place
            for place, thing in enumerate(self.row)
            if (thing is None and operand == nodes.TSS)
            or (isinstance(thing, nodes.Site) and operand in (thing.name, nodes.MODULE))
        ]
        return places[0], places[-1]

    def _precedes(self, first: str, second: str) -> bool:
        (start1, _), (start2, _) = self._geometry.ends(first), self._geometry.ends(second)
        return self._geometry.most[start2][start1] <= 0 < self._geometry.most[start1][start2]

    def _in_order(self) -> list[Thing]:
        """In the order that the lines force, and else as written."""
        waiting: dict[str, Thing] = {site.name: site for site in self._crm.sites}
        if any(nodes.TSS in (rule.first, rule.second) for rule in self._pairs):
            waiting[nodes.TSS] = None
        row = []
        while waiting:
            first = min(waiting, key=lambda name: sum(self._precedes(o, name) for o in waiting))
            row.append(waiting.pop(first))
        return row

    def _add_repressors(self) -> None:
        for rule in dict.fromkeys(self._crm.rules):
            if isinstance(rule, nodes.NotBeside):
                first, last = self.extent(nodes.MODULE)
                self.row.insert(first if rule.side == "upstream" else last + 1, rule)
            elif isinstance(rule, nodes.NotBetween) and (gap := self._gap(rule)):
                self.row.insert(gap[1][0], rule)

    def _gap(self, rule: nodes.PairRule) -> tuple[Edge, Edge] | None:
        """None if one operand holds the other."""
        left, right = sorted((self.extent(rule.first), self.extent(rule.second)))
        return ((left[1], 1), (right[0], -1)) if left[1] < right[0] else None

    def _show(self, rule: nodes.Rule) -> None:
        first, last = self.extent(nodes.MODULE)
        match rule:
            case nodes.MinScore(bits):
                self.notes.append(f"total score ≥ {number(bits)} bits")
            case nodes.MaxSpan(length):
                self.measures.append(Measure((first, -1), (last, 1), f"span ≤ {length:,} bp"))
            case nodes.NotBeside(side, _, distance):
                place = self.row.index(rule)
                left, right = (place, first) if side == "upstream" else (last, place)
                label = f"none {side}" if distance is None else f"none within {distance:,} bp"
                self.measures.append(Measure((left, 1), (right, -1), label, "repressor"))
            case nodes.EitherOrientation():
                self.notes.append(print_line(rule))
            case _ if gap := self._gap(rule):
                self.measures += self._across(rule, *gap)
            case _:
                self.notes.append(print_line(rule))

    def _across(self, rule: nodes.PairRule, left: Edge, right: Edge) -> Iterator[Measure]:
        pair = {rule.first, rule.second}
        alike = [other for other in self._pairs if {other.first, other.second} == pair]
        match rule:
            case nodes.Strands(same=same):
                yield Measure(left, right, "same strand" if same else "opposite strands", "strands")
            case nodes.NotBetween(motifs=motifs):
                what = short(" or ".join(motifs))
                yield Measure(left, right, f"no {what} between", "repressor")
            case nodes.Within(first, second, distance):
                label, arrow = f"≤ {distance:,} bp", 0
                if self._precedes(first, second) or self._precedes(second, first):
                    arrow = 1
                elif nodes.TSS not in pair:
                    label += ", either order"
                yield Measure(left, right, label, arrow=arrow)
            case nodes.Before(first, second, gap):
                arrow = 1 if self.extent(first) < self.extent(second) else -1
                if gap:
                    bases = " to ".join(f"{bound:,}" for bound in dict.fromkeys(gap))
                    yield Measure(left, right, f"{bases} bp".replace("-", "−"), arrow=arrow)
                elif not any(isinstance(other, nodes.Within) for other in alike):
                    yield Measure(left, right, "before", arrow=arrow)
