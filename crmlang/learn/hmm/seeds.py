"""Simple grammars to start from."""

from collections.abc import Iterator

from crmlang.learn.hmm.drafts import Draft, loop, own_emission, shared_emission, site
from crmlang.learn.hmm.trainer import Trainer
from crmlang.model.hmm import BlockHmm
from crmlang.syntax.nodes import END, START

_GAP = 50  # bases between sites, as a first guess


def grammars(trainer: Trainer) -> Iterator[BlockHmm]:
    """Sites in any order; the same in clusters; and sites that each have their own successors."""
    emission, length = shared_emission(trainer.background), trainer.mean_length
    gap = min(_GAP, length / 2)
    for kind in "scattered", "clustered", "chained":
        draft = Draft()
        sites = [draft.add(site(draft.new_name(), motif)) for motif in trainer.motifs]
        onward = {**dict.fromkeys(sites, 1 / len(sites)), END: gap / length}
        first = draft.add(loop(draft.new_name(), gap, emission), onward)
        draft.after[START] = {first: 1.0}
        for name in sites:
            own = kind == "chained"
            draft.after[name] = {
                draft.add(loop(draft.new_name(), gap, emission), onward) if own else first: 1.0
            }
        if kind == "clustered":
            outside = draft.add(loop(draft.new_name(), length / 2, emission), {first: 1, END: 1})
            draft.link(START, outside, 1.0)
            draft.link(first, outside, 0.2)
            draft.blocks[first] = loop(first, gap / 2, emission)
        yield draft.finished()


def null_model(trainer: Trainer) -> BlockHmm:
    """One chain, of the background's order. Log-odds against a richer model than the members' own
    would mostly measure that richness."""
    draft, background = Draft(), trainer.background
    emission = own_emission(background, background.order, "b0")
    draft.link(START, draft.add(loop("b0", trainer.mean_length, emission), {END: 1.0}), 1.0)
    return draft.finished()
