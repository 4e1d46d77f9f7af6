"""Splits a data set into folds with like shares of each class."""

from typing import Literal, get_args

import numpy as np
from attrs import frozen

from crmlang.arrays import Ints
from crmlang.diagnostics import error
from crmlang.io.sequences import OTHER, reverse_complement
from crmlang.learn.dataset import Dataset
from crmlang.native import Kernel
from crmlang.stats.seeds import generator

FoldKind = Literal["grouped", "random", "index"]

# Records that share `SHARED_STRETCH` bases are always kin, and those that share under `WORD` never.
WORD = 50
SHARED_STRETCH = 60

_join_kin = Kernel("crmlang.learn.kinship_kernel", "join_kin")


@frozen(eq=False)
class Folds:
    """`index` is each record's fold, from 0."""

    index: Ints
    count: int
    kind: FoldKind

    def split(self, data: Dataset, fold: int) -> tuple[Dataset, Dataset]:
        """The training set and the held-out set."""
        return data.take(self.index != fold), data.take(self.index == fold)


def assign_folds(data: Dataset, count: int, kind: FoldKind = "grouped", seed: int = 0) -> Folds:
    """Folds whose training sets all hold both classes. A shuffle is in the fold of its source."""
    if kind not in get_args(FoldKind):
        raise error("bad-option", f"folds are grouped, random or index, not '{kind}'")
    if count < 2:
        raise error("bad-option", "cross-validation needs 2 folds or more")
    records = data.sequences.records
    readable = np.minimum.reduceat(data.sequences.codes, records.starts) < OTHER
    classes = {"positives": data.labels & readable, "negatives": ~data.labels & readable}
    for role, members in classes.items():
        if members.sum() < count:
            message = f"{count} folds need {count} {role} or more, but {members.sum()} hold DNA"
            raise error("too-few", message, hint="use fewer folds or more records")
    if kind == "index":
        rank = np.where(data.labels, data.labels.cumsum(), (~data.labels).cumsum()) - 1
        index = rank[_first_of_family(data)] % count
    else:
        groups = kin_groups(data) if kind == "grouped" else data.family
        index = deal(data, groups, count, seed)
    for role, members in classes.items():
        if np.ptp(index[members]) == 0:
            message = f"all {role} share DNA, so none can be held out from the others"
            raise error("too-few", message, hint="--folds random splits them all the same")
    return Folds(index, count, kind)


def kin_groups(data: Dataset) -> Ints:
    """A number for each record, the same for all that a chain of shared DNA or shuffles links."""
    sequences, parents = data.sequences, _first_of_family(data)
    seen: dict[bytes, int] = {}
    # Words do not link records that are short or simple, yet copies of those leak as well.
    for record, text in enumerate(sequences.texts()):
        first = seen.setdefault(min(text.upper(), reverse_complement(text.upper())), record)
        if first != record and parents[record] == record:
            parents[record] = first
    stride = SHARED_STRETCH - WORD + 1
    table = np.zeros((2 << (len(sequences.letters) // stride).bit_length(), 2), np.int64)
    _join_kin(sequences.codes, sequences.records.ends, WORD, stride, table, parents)
    return parents


def deal(data: Dataset, groups: Ints, count: int, seed: int) -> Ints:
    """Each record's fold: large groups first, each to the fold that has least of its class.

    This refuses nothing, so with few groups a fold may lack a class or be empty.
    """
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    positives = np.bincount(group[data.labels], minlength=len(first))
    negatives = np.bincount(group) - positives
    lots = generator(seed).permutation(len(data))[first]
    order = np.lexsort((lots, -negatives, -positives))
    held = [[0, 0] for _ in range(count)]
    fold_of = np.empty(len(first), np.int64)
    for at, pos, neg in np.column_stack((order, positives[order], negatives[order])).tolist():
        fold = fold_of[at] = min(range(count), key=lambda fold: held[fold][:: 1 if pos else -1])
        held[fold] = [held[fold][0] + pos, held[fold][1] + neg]
    return fold_of[group]


def _first_of_family(data: Dataset) -> Ints:
    _, first, family = np.unique(data.family, return_index=True, return_inverse=True)
    return first[family]
