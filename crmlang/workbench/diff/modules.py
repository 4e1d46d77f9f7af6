"""Compares two `crm` models."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from attrs import evolve

from crmlang.model.geometry import Geometry
from crmlang.model.motif import Motif
from crmlang.syntax import nodes
from crmlang.syntax.printer import number, print_line
from crmlang.workbench.diff.changes import (
    Change,
    Effect,
    changed,
    close,
    comings_and_goings,
    effect_of,
    shortest,
    tighter_if,
)
from crmlang.workbench.diff.pairing import Graph, Link, Pairs, overlap, pairings, translation

_ORDERED = (0, math.inf)  # the gap of a plain `before`
_SYMMETRIC = ("within", "same strand", "opposite strands", "not between")


class Topic(NamedTuple):
    """What a line is about. Lines on one topic merge into the strictest of them."""

    kind: str
    first: str = nodes.MODULE
    second: str = nodes.MODULE
    motif: str = ""


class Fact(NamedTuple):
    value: Any
    line: nodes.Rule  # says the same in the language


def renamed(crm: nodes.Crm, sites: Pairs, motifs: Pairs) -> nodes.Crm:
    def rename(line: Any) -> Any:
        if isinstance(line, nodes.Site):
            line = evolve(line, name=sites.get(line.name, line.name))
        if isinstance(line, nodes.PairRule):
            first, second = (sites.get(name, name) for name in (line.first, line.second))
            line = evolve(line, first=first, second=second)
        if isinstance(line, nodes.Site | nodes.Repressor):
            line = evolve(line, motifs=tuple(motifs.get(name, name) for name in line.motifs))
        return line

    return evolve(crm, lines=tuple(map(rename, crm.lines)))


def facts(crm: nodes.Crm) -> dict[Topic, Fact]:
    found: dict[Topic, Fact] = {}
    for rule in crm.rules:
        for topic, fact in _facts_of(rule):
            found[topic] = _merged(topic, found[topic], fact) if topic in found else fact
    return found


def _facts_of(rule: nodes.Rule) -> Iterator[tuple[Topic, Fact]]:
    pair = sorted((rule.first, rule.second)) if isinstance(rule, nodes.PairRule) else []
    match rule:
        case nodes.Within(distance=distance):
            yield Topic("within", *pair), Fact(distance, rule)
        case nodes.Before(first, second, gap):
            yield Topic("before", first, second), Fact(gap or _ORDERED, rule)
        case nodes.Strands(same=same):
            yield Topic("same strand" if same else "opposite strands", *pair), Fact(True, rule)
        case nodes.MaxSpan(length):
            yield Topic("span"), Fact(length, rule)
        case nodes.MinScore(bits):
            yield Topic("score"), Fact(bits, rule)
        case nodes.EitherOrientation():
            yield Topic("either orientation"), Fact(True, rule)
        case nodes.NotBeside(side, motifs, distance):
            for motif in motifs:
                reach = math.inf if distance is None else distance
                yield Topic(f"not {side}", motif=motif), Fact(reach, evolve(rule, motifs=(motif,)))
        case nodes.NotBetween(motifs=motifs):
            for motif in motifs:
                topic = Topic("not between", pair[0], pair[1], motif)
                yield topic, Fact(True, evolve(rule, motifs=(motif,)))


def _merged(topic: Topic, first: Fact, second: Fact) -> Fact:
    if topic.kind == "before":
        gap = max(first.value[0], second.value[0]), min(first.value[1], second.value[1])
        return Fact(gap, nodes.Before(topic.first, topic.second, None if gap == _ORDERED else gap))
    strictest = min if topic.kind in ("within", "span") else max
    return strictest(first, second, key=lambda fact: fact.value)


def module_graph(crm: nodes.Crm) -> Graph:
    links = []
    for (kind, first, second, motif), fact in facts(crm).items():
        links.append(Link((kind, motif), first, second, fact.value))
        if kind in _SYMMETRIC:
            links.append(Link((kind, motif), second, first, fact.value))
    return Graph({s.name: (frozenset(s.motifs), s.strand, s.copies) for s in crm.sites}, links)


def module_changes(
    old: nodes.Crm,
    new: nodes.Crm,
    motifs: tuple[Mapping[str, Motif], Mapping[str, Motif]],
    tolerance: float,
) -> list[Change]:
    """`old`, and the first of `motifs`, already use the new names of motifs."""
    before, after = ({site.name: site for site in crm.sites} for crm in (old, new))

    def likeness(first: str, second: str) -> float:
        a, b = before[first], after[second]
        same = (a.strand == b.strand) + (a.copies == b.copies)
        shared = overlap(set(a.motifs), set(b.motifs))
        return shared and 0.5 + 0.3 * shared + 0.1 * same

    def account(pairs: Pairs) -> list[Change]:
        described = ({n: _right_side(site) for n, site in side.items()} for side in (before, after))
        found = comings_and_goings("site", next(described), next(described), pairs)
        for name, to in pairs.items():
            found += _site_changes(before[name], after[to])
        translated = renamed(old, translation(before, after, pairs), {})
        return [*found, *_rule_changes(translated, new, motifs, tolerance)]

    return shortest(map(account, pairings(module_graph(old), module_graph(new), likeness)))


def _right_side(site: nodes.Site) -> str:
    return print_line(site).partition(" = ")[2]


def _site_changes(old: nodes.Site, new: nodes.Site) -> Iterator[Change]:
    subject, was, now = f"site {new.name}", set(old.motifs), set(new.motifs)
    if was != now:
        detail = f"{' | '.join(old.motifs)} -> {' | '.join(new.motifs)}"
        effect = effect_of(now <= was, was <= now)
        yield changed(subject, "motifs", old.motifs, new.motifs, detail, effect)
    if old.strand != new.strand:
        detail = f"strand {old.strand or 'either'} -> {new.strand or 'either'}"
        effect = effect_of(old.strand is None, new.strand is None)
        yield changed(subject, "strand", old.strand, new.strand, detail, effect)
    if old.copies != new.copies:
        detail, effect = f"{old.copies} -> {new.copies} hits", tighter_if(new.copies > old.copies)
        yield changed(subject, "copies", old.copies, new.copies, detail, effect)


def _rule_changes(
    old: nodes.Crm,
    new: nodes.Crm,
    motifs: tuple[Mapping[str, Motif], Mapping[str, Motif]],
    tolerance: float,
) -> Iterator[Change]:
    before, after = facts(old), facts(new)
    for topic in {**after, **before}:
        was, now = before.get(topic), after.get(topic)
        is_spacing = topic.kind in ("within", "before")
        if is_spacing and _spacing(before, topic) == _spacing(after, topic):
            continue
        if was and now:
            if topic.kind == "score" and close([was.value], [now.value], tolerance):
                continue
            if was.value != now.value:
                yield _moved(topic, was, now)
        elif now and (contrary := _contrary(topic)) in before.keys() - after.keys():
            lines = print_line(before[contrary].line), print_line(now.line)
            yield changed(_subject(now.line), topic.kind, *lines, " -> ".join(lines))
        elif now:
            yield _one_sided(topic, now.line, new, motifs[1], added=True)
        elif was and _contrary(topic) not in after.keys() - before.keys():
            yield _one_sided(topic, was.line, old, motifs[0], added=False)


def _spacing(known: Mapping[Topic, Fact], topic: Topic) -> object:
    """All on one pair's distance: `before` with `within 80bp` is `before by 0..80bp`."""
    first, second = sorted((topic.first, topic.second))
    within = known.get(Topic("within", first, second))
    most = within.value if within else math.inf
    orders = Topic("before", first, second), Topic("before", second, first)
    gaps = {order: known[order].value for order in orders if order in known}
    if any(low >= 0 for low, _ in gaps.values()):
        return {order: (low, min(high, most)) for order, (low, high) in gaps.items()}
    return gaps, most


def _contrary(topic: Topic) -> Topic:
    if topic.kind == "before":
        return Topic("before", topic.second, topic.first)
    flipped = {"same strand": "opposite strands", "opposite strands": "same strand"}
    return topic._replace(kind=flipped.get(topic.kind, ""))


def _subject(rule: nodes.Rule) -> str:
    return f"{rule.first}-{rule.second}" if isinstance(rule, nodes.PairRule) else nodes.MODULE


def _moved(topic: Topic, was: Fact, now: Fact) -> Change:
    old, new = was.value, now.value
    effect: Effect | None
    if topic.kind == "before":
        detail = f"{topic.first} before {topic.second} by {_gap(old)} -> {_gap(new)}"
        effect = effect_of(_inside(new, old), _inside(old, new))
    elif topic.kind == "score":
        detail, effect = f"score >= {number(old)} -> {number(new)}", tighter_if(new > old)
    elif topic.motif:
        detail = f"{topic.kind}: {topic.motif} within {_length(old)} -> {_length(new)}"
        effect = tighter_if(new > old)
    else:
        words = "span <=" if topic.kind == "span" else "within"
        detail, effect = f"{words} {old}bp -> {new}bp", tighter_if(new < old)
    return changed(_subject(now.line), topic.kind, _plain(old), _plain(new), detail, effect)


def _inside(inner: tuple[float, float], outer: tuple[float, float]) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _length(bases: float) -> str:
    return "any distance" if bases == math.inf else f"{bases}bp"


def _gap(gap: tuple[float, float]) -> str:
    return _length(gap[1]) if gap[0] == gap[1] or gap == _ORDERED else f"{gap[0]}..{gap[1]}bp"


def _plain(value: Any) -> object:
    """JSON has no infinity, so None stands for no bound."""
    if isinstance(value, tuple):
        return tuple(map(_plain, value))
    return None if value == math.inf else value


def _has_direction(line: nodes.Line) -> bool:
    is_stranded = isinstance(line, nodes.Site) and line.strand is not None
    return is_stranded or isinstance(line, nodes.Before | nodes.NotBeside)


def _one_sided(
    topic: Topic, rule: nodes.Rule, crm: nodes.Crm, motifs: Mapping[str, Motif], added: bool
) -> Change:
    """A line that only `crm` has."""
    effect: Effect | None = tighter_if(added != isinstance(rule, nodes.EitherOrientation))
    if isinstance(rule, nodes.Before) and rule.gap and rule.gap[0] < 0:
        effect = None  # it bounds the gap, but also allows an overlap
    elif isinstance(rule, nodes.Within | nodes.Before | nodes.MaxSpan):
        rest = Geometry(crm, motifs, [f.line for t, f in facts(crm).items() if t != topic])
        effect = "no effect" if rest.implies(rest.bounds(rule)) else effect
    elif isinstance(rule, nodes.EitherOrientation) and not any(map(_has_direction, crm.lines)):
        effect = "no effect"
    subject, line = _subject(rule), print_line(rule)
    if added:
        return Change("added", subject, topic.kind, None, line, f"added '{line}'", effect)
    return Change("removed", subject, topic.kind, line, None, f"removed '{line}'", effect)
