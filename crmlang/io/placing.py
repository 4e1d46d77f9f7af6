"""Turns points of the axis into the coordinates that users see."""

import numpy as np

from crmlang.arrays import Flags, Ints
from crmlang.io.sequences import Records
from crmlang.io.table import Column, Labels


def positions(
    records: Records, record: Ints, start: Ints, end: Ints, minus: Ints | Flags
) -> tuple[Ints, Ints, Ints | Flags]:
    """In the record or, for one that was cut from a genome, in that."""
    if (places := records.places) is None:
        origin = records.starts[record if len(records) > 1 else slice(1)]
        return start - origin, end - origin, minus
    reverse = places.reverse[record]
    shift = (places.starts + np.where(places.reverse, records.ends, -records.starts))[record]
    first, last = np.where(reverse, -end, start), np.where(reverse, -start, end)
    return shift + first, shift + last, minus ^ reverse


def extent(
    records: Records, record: Ints, start: Ints, end: Ints, minus: Ints | Flags
) -> dict[str, Column]:
    """The columns `start end strand`."""
    start, end, minus = positions(records, record, start, end, minus)
    return {"start": start, "end": end, "strand": Labels.strands(minus)}


def place(
    records: Records, record: Ints, start: Ints, end: Ints, minus: Ints | Flags
) -> dict[str, Column]:
    """The columns `sequence start end strand`."""
    names = records.places.chromosomes if records.places else records.names
    return {"sequence": Labels(record, names), **extent(records, record, start, end, minus)}


def region_column(records: Records, record: Ints) -> dict[str, Column]:
    """The name of the region or gene, where `sequence` holds its chromosome."""
    return {"region": Labels(record, records.names)} if records.places else {}
