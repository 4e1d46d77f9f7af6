"""What the spacing kernel reads."""

from typing import NamedTuple

from crmlang.arrays import Flags, Ints


class Spots(NamedTuple):
    """The hits of one site, by start."""

    record: Ints
    start: Ints
    end: Ints
    minus: Flags
