"""Compares two `hmm` models, or two ensembles."""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import permutations

from attrs import frozen

from crmlang.model.background import Background
from crmlang.model.hmm import Block, BlockHmm, Edge
from crmlang.syntax import nodes
from crmlang.syntax.printer import number, print_line
from crmlang.workbench.diff.changes import (
    Change,
    changed,
    close,
    comings_and_goings,
    move,
    rounded,
    share,
    shortest,
    tighter_if,
)
from crmlang.workbench.diff.motifs import background_changes
from crmlang.workbench.diff.pairing import Graph, Link, Pairs, pairings, translation

_NUMBERS = {"loop": "stay", "jump": "odds", "pssm": "forward"}


@frozen
class HmmSide:
    hmm: BlockHmm
    background: Background
    motif_names: Pairs  # the new name of each motif

    def shape(self, block: Block) -> str:
        if block.motif:
            return f"pssm {self.motif_names.get(block.motif.name, block.motif.name)}"
        return f"{block.kind} {block.length}" + f" last {block.last}" * (block.kind == "jump")

    def ties(self) -> list[list[str]]:
        """The groups of blocks that share an emit, whichever of them spells it out."""
        groups: dict[str, list[str]] = {}
        for block in self.hmm.blocks:
            if block.emission:
                groups.setdefault(block.emission.owner, []).append(block.name)
        return [group for group in groups.values() if len(group) > 1]

    def graph(self) -> Graph:
        def content(block: Block) -> Hashable:
            emit = block.emission and rounded(block.emission.chain.composition)
            return self.shape(block), rounded(_numbers(block)), emit, _held(block)

        links = [
            Link("edge", edge.source, edge.target, (round(edge.probability, 10), edge.fixed))
            for edge in self.hmm.edges
        ]
        links += (Link("tie", *pair) for group in self.ties() for pair in permutations(group, 2))
        return Graph({block.name: content(block) for block in self.hmm.blocks}, links)


def _numbers(block: Block) -> tuple[float, ...]:
    return block.stays if block.kind == "loop" else block.numbers


def _held(block: Block) -> str:
    """The numbers that training leaves alone."""
    held = [str(place) for place, fixed in enumerate(block.fixed, 1) if fixed]
    parts = [_NUMBERS[block.kind], *held * (not all(block.fixed))] if held else []
    if block.emission and any(fixed := block.emission.fixed):
        bases = [base for base, on in zip("ACGT", fixed, strict=True) if on and not all(fixed)]
        parts += ["and"] * bool(parts) + ["emit", *bases]
    return " ".join(parts) or "nothing"


def hmm_changes(old: HmmSide, new: HmmSide, tolerance: float) -> list[Change]:
    before, after = ({block.name: block for block in side.hmm.blocks} for side in (old, new))
    was, now = ({b.name: side.shape(b) for b in side.hmm.blocks} for side in (old, new))

    def likeness(first: str, second: str) -> float:
        a, b = before[first], after[second]
        if a.kind != b.kind or (a.motif and was[first] != now[second]):
            return 0
        numbers = [
            _numbers(x) + (x.emission.chain.composition if x.emission else ()) for x in (a, b)
        ]
        gap: float = max(abs(x - y) for x, y in zip(*numbers, strict=False))
        return 0.5 + 0.25 * (was[first] == now[second]) + 0.25 * (1 - gap)

    def account(pairs: Pairs) -> list[Change]:
        found = comings_and_goings("block", was, now, pairs)
        for name, to in pairs.items():
            found += _block_changes(old, before[name], new, after[to], tolerance)
        names = translation(before, after, pairs)
        return [*found, *_tie_changes(old, new, pairs), *_edge_changes(old, new, names, tolerance)]

    return shortest(map(account, pairings(old.graph(), new.graph(), likeness)))


def _block_changes(
    old: HmmSide, was: Block, new: HmmSide, now: Block, tolerance: float
) -> Iterator[Change]:
    subject, shapes = f"block {now.name}", (old.shape(was), new.shape(now))
    if shapes[0] != shapes[1]:
        yield changed(subject, "shape", *shapes, " -> ".join(shapes))
    comparable = was.kind == now.kind and was.numbers != now.numbers
    if comparable and not close(_numbers(was), _numbers(now), tolerance):
        detail = f"{_NUMBERS[now.kind]} {move(was.numbers, now.numbers)}"
        yield changed(subject, _NUMBERS[now.kind], was.numbers, now.numbers, detail)
    if was.emission and now.emission:
        chains = was.emission.chain, now.emission.chain
        if chains != (old.background, new.background):  # that change is told once, at the top
            yield from background_changes(subject, "emit", *chains, tolerance)
    if (held := (_held(was), _held(now)))[0] != held[1]:
        yield changed(subject, "fixed", *held, f"fixed: {held[0]} -> {held[1]}")


def _tie_changes(old: HmmSide, new: HmmSide, pairs: Pairs) -> Iterator[Change]:
    before = {tuple(sorted(pairs[n] for n in group if n in pairs)) for group in old.ties()}
    after = {tuple(sorted(set(group) & set(pairs.values()))) for group in new.ties()}
    for group in sorted(group for group in before ^ after if len(group) > 1):
        subject = f"blocks {', '.join(group)}"
        if group in after:
            yield Change("added", subject, "tie", None, group, f"{subject}: now share an emit")
        else:
            text = f"{subject}: no longer share an emit"
            yield Change("removed", subject, "tie", group, None, text)


def _edge_changes(old: HmmSide, new: HmmSide, names: Pairs, tolerance: float) -> Iterator[Change]:
    """A missing edge counts as one of probability 0."""
    before = {
        (names.get(edge.source, edge.source), names.get(edge.target, edge.target)): edge
        for edge in old.hmm.edges
    }
    after = {(edge.source, edge.target): edge for edge in new.hmm.edges}
    missing = Edge("", "", 0.0)
    for ends in {**after, **before}:
        was, now = before.get(ends, missing), after.get(ends, missing)
        subject, p, q = "edge {} -> {}".format(*ends), was.probability, now.probability
        if was.fixed != now.fixed and was is not missing and now is not missing:
            detail = "now fixed" if now.fixed else "no longer fixed"
            yield changed(subject, "fixed", was.fixed, now.fixed, detail)
        if close([p], [q], tolerance):
            continue
        if was is missing:
            yield Change("added", subject, "probability", None, q, f"{subject} added, {share(q)}")
        elif now is missing:
            text = f"{subject} removed, was {share(p)}"
            yield Change("removed", subject, "probability", p, None, text)
        else:
            yield Change("changed", subject, "probability", p, q, f"{subject} {move([p], [q])}")
    if old.hmm.open_ended != new.hmm.open_ended:
        detail = "may now stop after any block" if new.hmm.open_ended else "must now reach end"
        yield changed("parses", "open_ended", old.hmm.open_ended, new.hmm.open_ended, detail)


def member_lines(ensemble: nodes.Ensemble, names: Pairs) -> list[str]:
    def line(member: nodes.Member) -> str:
        versus = member.versus and names.get(member.versus, member.versus)
        return print_line(nodes.Member(names.get(member.model, member.model), versus))

    return list(map(line, ensemble.members))


def ensemble_changes(
    old: nodes.Ensemble, new: nodes.Ensemble, names: Pairs, tolerance: float
) -> Iterator[Change]:
    """`names` has the new name of each old hmm."""
    before, after = Counter(member_lines(old, names)), Counter(member_lines(new, {}))
    for line in (before - after).elements():
        yield Change("removed", f"member {line}", "member", line, None, f"removed '{line}'")
    for line in (after - before).elements():
        yield Change("added", f"member {line}", "member", None, line, f"added '{line}'")
    was, now = old.threshold, new.threshold
    if not close([was], [now], tolerance):
        detail = f"{number(was)} -> {number(now)} bits"
        yield changed("threshold", "threshold", was, now, detail, tighter_if(now > was))
    if (least := (old.min_posterior, new.min_posterior))[0] != least[1]:
        detail = " -> ".join("none" if share is None else number(share) for share in least)
        yield changed("least posterior", "min_posterior", *least, detail)
