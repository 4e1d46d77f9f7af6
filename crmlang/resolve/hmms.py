"""Checks the blocks and edges of an `hmm`, and the members of an `ensemble`."""

from collections.abc import Iterable, Mapping

from crmlang.diagnostics import error
from crmlang.model.hmm import CHAIN_ORDER, LEAST_POSTERIOR, filled_edges, jump_lengths
from crmlang.model.motif import SUM_TOLERANCE
from crmlang.resolve.backgrounds import check_sum, resolve_background
from crmlang.resolve.problems import Problems
from crmlang.syntax import nodes

BLOCKS = 200
BLOCK_STATES = 1000
STATES = 5000  # of all background blocks of an hmm
MEMBERS = 200

Blocks = Mapping[str, nodes.Block]


def check_hmm(
    hmm: nodes.Hmm, definitions: Mapping[str, nodes.MotifDefinition], problems: Problems
) -> None:
    for name in hmm.motifs:
        problems.known("motif", name, definitions)
    if len(hmm.blocks) > BLOCKS or sum(min(b.length, BLOCK_STATES) for b in hmm.blocks) > STATES:
        message = f"an hmm may have at most {BLOCKS} blocks and {STATES:,} background states"
        problems.error("too-large", message, hmm.span)
        return
    blocks = problems.by_name("block", hmm.blocks)
    for block in hmm.blocks:
        with problems.gathering(block.span):
            _check_block(block)
            _check_emit(block, blocks, problems)
    errors = problems.errors
    sound = [edge for edge in hmm.edges if _sound_edge(edge, blocks, problems)]
    _check_repeats(sound, problems)
    # A lost or misspelt edge would make every sum and path look wrong.
    whole = len(sound) == len(hmm.edges) and problems.lost_mentions.isdisjoint(blocks)
    if whole and problems.errors == errors:
        _check_sums(sound, problems)
        _check_paths(hmm, problems)


def check_ensemble(
    ensemble: nodes.Ensemble, models: Mapping[str, nodes.Model], problems: Problems
) -> None:
    for name in ensemble.uses:
        if problems.known("model", name, models) and not isinstance(models[name], nodes.Hmm):
            message = f"'{name}' is no hmm, and an ensemble holds only those"
            problems.error("bad-member", message, nodes.span_of(name, ensemble.span))
    if not ensemble.members and not problems.lost_definitions:
        hint = "list the name of an hmm on each line"
        problems.error("no-member", f"'{ensemble.name}' has no member", ensemble.span, hint)
    if len(ensemble.members) > MEMBERS:
        message = f"an ensemble may have at most {MEMBERS} members"
        problems.error("too-large", message, ensemble.span)
    for kind, what in (nodes.Threshold, "threshold"), (nodes.MinPosterior, "'posterior' line"):
        for extra in [line for line in ensemble.lines if isinstance(line, kind)][1:]:
            problems.error("duplicate", f"an ensemble has one {what}", extra.span)
    for line in ensemble.lines:
        if isinstance(line, nodes.MinPosterior) and not LEAST_POSTERIOR <= line.share <= 1:
            message = f"the least posterior must be from {LEAST_POSTERIOR} to 1"
            problems.error("bad-number", message, line.span)


def _check_block(block: nodes.Block) -> None:
    numbers, length = block.numbers, block.length
    if block.name in (nodes.START, nodes.END):
        message = f"'{block.name}' has a meaning of its own, and cannot name a block"
        raise error("reserved-name", message, nodes.span_of(block.name))
    if block.kind not in ("pssm", "zero") and not 1 <= length <= BLOCK_STATES:
        hint = "for a long stretch, write 'loop 1 stay 0.999'" if length > 0 else ""
        raise error("bad-block", f"a block has 1 to {BLOCK_STATES:,} states", hint=hint)
    if block.kind == "loop":
        if len(numbers) not in (0, 1, length):
            raise error("bad-block", f"'stay' takes one number, or one for each of {length} states")
        if not all(0 <= stay < 1 for stay in numbers):
            hint = "a state that stays with probability 1 is never left"
            raise error("bad-number", "'stay' must be 0 or more, and under 1", hint=hint)
    elif block.kind == "jump":
        if not 1 <= block.last < length:
            raise error("bad-block", "in 'jump N last M', M must be 1 or more, and under N")
        lengths = jump_lengths(length, block.last)
        if numbers and (len(numbers) != len(lengths) or min(numbers) < 0 or not any(numbers)):
            hint = f"the ways emit {', '.join(map(str, lengths))} bases, in this order"
            message = f"'odds' takes {len(lengths)} numbers, none negative and not all 0"
            raise error("bad-block", message, hint=hint)
    elif not all(0 <= share <= 1 for share in numbers):
        raise error("bad-number", "'forward' is a probability: from 0 to 1")


def _check_emit(block: nodes.Block, blocks: Blocks, problems: Problems) -> None:
    too_long = f"a block's own chain has an order from 0 to {CHAIN_ORDER}"
    match block.emit:
        case nodes.EmitShares(shares, rows=None):
            if min(shares) < 0:
                raise error("bad-number", "a share cannot be negative")
            check_sum(shares, block.span)
        case nodes.EmitShares(shares, rows=tuple(rows)):
            if long := [row for row in rows if len(row.context) > CHAIN_ORDER]:
                raise error("bad-block", too_long, long[0].span)
            resolve_background([nodes.InlineBackground(shares, rows, span=block.span)], problems)
        case nodes.EmitOrder(order) if not 0 <= order <= CHAIN_ORDER:
            raise error("bad-block", too_long)
        case nodes.EmitLike(name) if problems.known("block", name, blocks):
            other = blocks[name]
            if other.kind in ("pssm", "zero") or isinstance(other.emit, nodes.EmitLike):
                hint = "name a linear, loop or jump block that has no 'emit like'"
                raise error("bad-block", f"'{name}' has no emit of its own", hint=hint)


def _sound_edge(edge: nodes.Edge, blocks: Blocks, problems: Problems) -> bool:
    if edge.source == nodes.END or edge.target == nodes.START:
        problems.error("bad-edge", "no edge may leave 'end' or enter 'start'", edge.span)
        return False
    ends = {**blocks, nodes.START: None, nodes.END: None}
    if not all([problems.known("block", name, ends) for name in (edge.source, edge.target)]):
        return False
    for name in {edge.source, edge.target} - {nodes.START, nodes.END}:
        if blocks[name].kind == "zero":
            problems.error("bad-edge", f"'{name}' is a zero block, which has no edges", edge.span)
    if edge.probability is not None and not 0 <= edge.probability <= 1:
        problems.error("bad-number", "an edge's number is a probability: from 0 to 1", edge.span)
    return True


def _check_repeats(edges: Iterable[nodes.Edge], problems: Problems) -> None:
    first: dict[tuple[str, str], nodes.Edge] = {}
    for edge in edges:
        if (earlier := first.setdefault((edge.source, edge.target), edge)) is not edge:
            message = f"the edge {edge.source} -> {edge.target} is written twice"
            problems.error("duplicate", message, edge.span, "keep one", [earlier.span])


def _check_sums(edges: Iterable[nodes.Edge], problems: Problems) -> None:
    leaving: dict[str, list[nodes.Edge]] = {}
    for edge in edges:
        leaving.setdefault(edge.source, []).append(edge)
    for source, group in leaving.items():
        total = sum(edge.probability or 0.0 for edge in group)
        bare = [edge for edge in group if edge.probability is None]
        if total > 1 + SUM_TOLERANCE or (total < 1 - SUM_TOLERANCE and not bare):
            message = f"the edges from '{source}' add up to {total:.4g}, not 1"
            hint = "an edge without a number takes what the others leave"
            problems.error("bad-sum", message, group[0].span, hint, (e.span for e in group[1:8]))
        elif bare and total >= 1:
            message = f"the other edges from '{source}' leave nothing for this one"
            problems.warn("idle-edge", message, bare[0], "lower their numbers, or remove it")


def _check_paths(hmm: nodes.Hmm, problems: Problems) -> None:
    written = [(edge.source, edge.target) for edge in hmm.edges]
    likely = [(e.source, e.target) for e in filled_edges(hmm.edges) if e.probability]
    if not any(source == nodes.START != target != nodes.END for source, target in written):
        message = f"no edge leads from 'start' to a block of '{hmm.name}'"
        problems.error("no-start", message, hmm.span, "add 'start -> BLOCK'")
        return
    reached = reachable(nodes.START, likely)
    ending, surely_ending = (
        reachable(nodes.END, [(target, source) for source, target in pairs])
        for pairs in (written, likely)
    )
    has_end, sources = len(ending) > 1, {source for source, _ in written}
    for block in (block for block in hmm.blocks if block.kind != "zero"):
        name = block.name
        if name not in reached:
            message = f"block '{name}' is unreachable: no path from 'start' enters it"
            problems.warn("unreachable-block", message, block, f"add an edge to '{name}'")
        elif name not in (surely_ending if has_end else sources):
            why = "no path leads from it to 'end'" if has_end else "no edge leaves it"
            message, hint = f"block '{name}' is a dead end: {why}", f"add an edge from '{name}'"
            if has_end and name not in ending:
                problems.error("dead-end", message, block.span, hint)
            else:
                problems.warn("dead-end", message, block, hint)


def reachable(origin: str, pairs: Iterable[tuple[str, str]]) -> set[str]:
    """The origin, and all that these (source, target) pairs lead to from it."""
    after: dict[str, list[str]] = {}
    for source, target in pairs:
        after.setdefault(source, []).append(target)
    seen, waiting = {origin}, [origin]
    while waiting:
        new = set(after.get(waiting.pop(), ())) - seen
        seen |= new
        waiting += new
    return seen
