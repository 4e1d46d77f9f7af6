"""Decides which old part is which new part, whatever their names."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from attrs import frozen

Pairs = dict[str, str]  # from old names to new
Likeness = Callable[[str, str], float]  # of an old part and a new one, from 0 to 1
# Past this many unpaired parts on a side, only identical ones are taken for renames.
MOST_GUESSES = 300
_ALIKE = 0.5


class Link(NamedTuple):
    """An end that is no part, such as `tss` or `start`, is the same on both sides."""

    kind: Hashable
    first: str
    second: str
    value: Hashable = None


@frozen
class Graph:
    """Parts with equal contents are interchangeable, but for their names and links."""

    contents: Mapping[str, Hashable]
    links: Sequence[Link] = ()

    def around(self) -> dict[str, list[tuple[Hashable, str, Hashable]]]:
        """Each part's links, as kind and direction, other end, and value."""
        found = defaultdict(list)
        for kind, first, second, value in self.links:
            found[first].append(((kind, "to"), second, value))
            found[second].append(((kind, "from"), first, value))
        return {name: found[name] for name in self.contents}  # type: ignore[misc]


def pairings(old: Graph, new: Graph, likeness: Likeness) -> Iterator[Pairs]:
    """Plausible pairings, without repeats: trusting names, then structure, then contents."""
    by_name = {name: name for name in old.contents if name in new.contents}
    seen = [_completed(by_name, old, new, likeness)]
    yield seen[0]
    for start in (_isomorphism(old, new), _by_content(old, new)):
        if start is None:
            continue
        taken = set(start.values())
        start = {name: name for name in by_name if name not in taken} | start
        if start != by_name and (pairs := _completed(start, old, new, likeness)) not in seen:
            seen.append(pairs)
            yield pairs


def translation(old: Iterable[str], new: Iterable[str], pairs: Pairs) -> Pairs:
    """A new name for every old part. A removed one is marked if another has taken its name."""
    taken = set(new)
    return {name: pairs.get(name, f"{name} (old)" if name in taken else name) for name in old}


def overlap(old: Iterable[Hashable], new: Iterable[Hashable]) -> float:
    """The share of two multisets that they have in common."""
    first, second = Counter(old), Counter(new)
    return 2 * (first & second).total() / (first.total() + second.total() or 1)


def _by_content(old: Graph, new: Graph) -> Pairs:
    """Parts with equal contents: under the same name if possible, else if there is no choice."""
    pairs = {n: n for n, content in old.contents.items() if new.contents.get(n, n) == content}
    groups = _groups(*({n: c for n, c in g.contents.items() if n not in pairs} for g in (old, new)))
    return pairs | {olds[0]: news[0] for olds, news in groups if len(olds) == len(news) == 1}


def _groups(*sides: Mapping[str, Hashable]) -> list[tuple[list[str], list[str]]]:
    groups: dict[Hashable, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, colours in enumerate(sides):
        for name, colour in colours.items():
            groups[colour][side].append(name)
    return list(groups.values())


def _isomorphism(old: Graph, new: Graph) -> Pairs | None:
    """A pairing under which only names differ, found by colour refinement.

    Parts are told apart by their neighbours' colours until that gives no more. Then two parts that
    are still alike are paired, by giving them a colour of their own.
    """
    colours = [dict(old.contents), dict(new.contents)]
    if Counter(colours[0].values()) != Counter(colours[1].values()):
        return None
    arounds, count = (old.around(), new.around()), 0
    while True:
        palette: dict[Hashable, int] = {}
        colours = [_refined(*side, palette) for side in zip(colours, arounds, strict=True)]
        groups = _groups(*colours)
        if any(len(olds) != len(news) for olds, news in groups):
            return None
        if len(groups) == len(old.contents):
            return {olds[0]: news[0] for olds, news in groups}
        if len(groups) == count:
            olds, news = next(group for group in groups if len(group[0]) > 1)
            first, second = next(((n, n) for n in olds if n in news), (olds[0], news[0]))
            colours[0][first] = colours[1][second] = -1
        count = len(groups)


def _refined(
    colours: Mapping[str, Hashable],
    around: Mapping[str, list[tuple[Hashable, str, Hashable]]],
    palette: dict[Hashable, int],
) -> dict[str, Hashable]:
    def view(name: str) -> Hashable:
        links = Counter((kind, colours.get(end, end), value) for kind, end, value in around[name])
        return colours[name], frozenset(links.items())

    return {name: palette.setdefault(view(name), len(palette)) for name in colours}


def _completed(start: Pairs, old: Graph, new: Graph, likeness: Likeness) -> Pairs:
    """Pairs up leftovers that are alike, preferring those with the same links."""
    pairs, taken = dict(start), set(start.values())
    olds = [name for name in old.contents if name not in pairs]
    news = [name for name in new.contents if name not in taken]
    if not olds or not news or max(len(olds), len(news)) > MOST_GUESSES:
        return pairs
    before, after = old.around(), new.around()
    alike = {a: {b: fit for b in news if (fit := likeness(a, b)) >= _ALIKE} for a in olds}

    def fits(name: str) -> dict[str, float]:
        known = {
            (kind, pairs.get(end, None if end in old.contents else end))
            for kind, end, _ in before[name]
        }
        values = {(kind, value) for kind, _, value in before[name]}

        def agreement(other: str) -> float:
            links = after[other]
            same = sum(((k, end) in known) + ((k, value) in values) for k, end, value in links)
            return same / (len(links) + len(before[name]) or 1)

        return {b: fit + agreement(b) for b, fit in alike[name].items() if b not in taken}

    for name in sorted(olds, key=lambda name: -max(fits(name).values(), default=0)):
        if options := fits(name):
            pairs[name] = max(options, key=options.__getitem__)
            taken.add(pairs[name])
    return pairs
