"""What the placing kernel reads."""

from typing import NamedTuple

from crmlang.arrays import Floats, Ints

ORIGIN, POINT, SIGN, HIT = range(4)


class Steps(NamedTuple):
    """A bound says `point - origin <= bases + sign * width of hit`. A choice is two bounds."""

    known: Floats  # as `Geometry.most`, with one more point for the start of each hit
    first_choice: Ints  # by step; one more entry ends the last
    bounds: Ints
    bases: Floats  # by bound
