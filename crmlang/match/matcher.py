"""A module, compiled for the motifs of one scan."""

import math
from collections.abc import Sequence

from crmlang.match.layout import Plan
from crmlang.match.plan import build_plan, min_score, uses_tss
from crmlang.model.geometry import MODULE_END, MODULE_START, TSS_POINT, Geometry
from crmlang.model.motif import Motif
from crmlang.native import Packed
from crmlang.syntax import nodes


class Matcher:
    def __init__(
        self,
        crm: nodes.Crm,
        motifs: Sequence[Motif],
        geometry: Geometry | None = None,
        minus: bool | None = None,
    ) -> None:
        """`motifs` are those that were scanned for, in the scanner's order.

        A `geometry` takes the place of the module's own. `minus` picks one orientation.
        """
        self.crm, self.min_score = crm, min_score(crm)
        self._motifs = {motif.name: motif for motif in motifs}
        self.geometry = geometry or Geometry(crm, self._motifs)
        self.columns = sum(site.copies for site in crm.sites)
        self.orientations = orientations(crm) if minus is None else (minus,)
        self._plans: dict[int, Packed[Plan]] = {}

    @property
    def reach(self) -> float:
        """How far from a match's start or end a hit can matter."""
        return math.inf if uses_tss(self.crm) else self.geometry.longest_span + self._flank

    @property
    def reach_from_tss(self) -> float:
        """How far from the TSS a hit can matter."""
        most = self.geometry.most
        return max(most[MODULE_START][TSS_POINT], most[TSS_POINT][MODULE_END]) + self._flank

    def plan(self, mode: int) -> Packed[Plan]:
        if mode not in self._plans:
            self._plans[mode] = Packed(build_plan(self.crm, self._motifs, self.geometry, mode))
        return self._plans[mode]

    @property
    def _flank(self) -> float:
        distances = (line.distance for line in self.crm.of_kind(nodes.NotBeside))
        furthest = max((math.inf if d is None else d for d in distances), default=0)
        return furthest + max(motif.width for motif in self._motifs.values())


def orientations(crm: nodes.Crm) -> tuple[bool, ...]:
    """Whether the module is mirrored, for each way in which it may lie."""
    return (False, True) if crm.of_kind(nodes.EitherOrientation) else (False,)
