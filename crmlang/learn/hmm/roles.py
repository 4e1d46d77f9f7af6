"""Names blocks by what they do, and puts them in the order in which a record meets them."""

from attrs import evolve

from crmlang.learn.hmm.drafts import SHARED, Draft
from crmlang.model.background import Background
from crmlang.model.hmm import Block, BlockHmm
from crmlang.model.naming import unique_names
from crmlang.syntax.nodes import END, START

_KEYWORDS = (START, END, "block")
_RICH = 0.08  # more or less G and C than the background


def with_roles(hmm: BlockHmm, name: str, background: Background) -> BlockHmm:
    background_gc = sum(background.composition[1:3])
    draft, order = Draft(hmm), [START]
    for source in order:
        onward = draft.after[source]
        order += (b for b in sorted(onward, key=lambda b: -onward[b]) if b not in (*order, END))
    roles = (_role(draft, draft.blocks[old], background_gc) for old in order[1:])
    names = dict(zip(order[1:], unique_names(list(roles), _KEYWORDS), strict=True))
    names |= {START: START, END: END}
    renamed, owners = Draft(), dict[str, str]()
    for old in order:
        onward = {names[target]: share for target, share in draft.after[old].items()}
        if old == START:
            renamed.after[START] = onward
            continue
        block = evolve(draft.blocks[old], name=names[old])
        if emission := block.emission:
            owner = (
                block.name
                if emission.owner == SHARED
                else owners.setdefault(emission.owner, block.name)
            )
            block = evolve(block, emission=evolve(emission, owner=owner))
        renamed.add(block, onward)
    for block in list(renamed.blocks.values()):
        _split_jump(renamed, block)
    return renamed.finished(name)


def _split_jump(draft: Draft, block: Block) -> None:
    """A jump that never takes its short ways reads better as a short jump and a linear block."""
    ways = [(length, share) for length, share in block.ways if share]
    certain = ways[-1][0] - 2
    if block.kind != "jump" or certain < 1 or len(ways) != block.length - certain - 1:
        return
    (name,) = unique_names([f"{block.name}_rest"], draft.blocks)
    numbers, length = tuple(share for _, share in ways), block.length - certain
    emission = block.emission
    if emission and all(emission.fixed):
        emission = evolve(emission, owner=name)
    draft.add(Block(name, "linear", certain, emission=emission), draft.after[block.name])
    draft.after[block.name] = {name: 1.0}
    draft.blocks[block.name] = evolve(
        block, length=length, last=length - 1, numbers=numbers, fixed=block.fixed[: len(ways)]
    )


def _role(draft: Draft, block: Block, background_gc: float) -> str:
    def motifs(names: list[str]) -> list[str]:
        blocks = (draft.blocks.get(name) for name in names)
        return list(
            dict.fromkeys(each.motif.name if each and each.motif else "" for each in blocks)
        )

    if block.motif:
        (forward,) = block.numbers
        return block.motif.name + ("_fwd" if forward > 0.9 else "_rev" if forward < 0.1 else "")
    sources, targets = draft.before(block.name), list(draft.after[block.name])
    before, after = motifs(sources), motifs(targets)
    gc = sum(block.emission.chain.composition[1:3]) - background_gc if block.emission else 0
    if len(before) == 1 and before[0]:
        return (
            f"{before[0]}_to_{after[0]}" if len(after) == 1 and after[0] else f"after_{before[0]}"
        )
    if sources == [START] or targets == [END]:
        return "lead" if targets != [END] else "tail" if sources != [START] else "dna"
    if abs(gc) > _RICH:
        return "gc_rich" if gc > 0 else "at_rich"
    return "gap" if any(before + after) else "flank" if draft.sites else "dna"
