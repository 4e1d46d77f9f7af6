"""Turns points of the axis into the coordinates that users see."""

import numpy as np

from crmlang.arrays import Flags, Ints
from crmlang.io.sequences import Records
from crmlang.io.table import Column, Labels


def place(
    records: Records, record: Ints, start: Ints, end: Ints, minus: Ints | Flags
) -> dict[str, Column]:
    """The columns `sequence start end strand`: in the genome, for records cut from one."""
    origin, places = records.starts[record], records.places
    if places is None:
        names, start, end = records.names, start - origin, end - origin
    else:
        names, reverse, offset = places.chromosomes, places.reverse[record], places.starts[record]
        far_end = records.ends[record]
        start, end = (
            offset + np.where(reverse, far_end - end, start - origin),
            offset + np.where(reverse, far_end - start, end - origin),
        )
        minus = minus ^ reverse
    sequence = Labels(record, names)
    return {"sequence": sequence, "start": start, "end": end, "strand": Labels.strands(minus)}


def region_column(records: Records, record: Ints) -> dict[str, Column]:
    """The name of the region or gene, where `sequence` holds its chromosome."""
    return {"region": Labels(record, records.names)} if records.places else {}
