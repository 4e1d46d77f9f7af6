"""Simple grammars to start from."""

from collections.abc import Iterator

from crmlang.learn.hmm.drafts import Draft, loop, own_emission, shared_emission, site
from crmlang.learn.hmm.trainer import Trainer
from crmlang.model.hmm import CHAIN_ORDER, BlockHmm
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


def null_models(trainer: Trainer) -> Iterator[BlockHmm]:
    """One kind of DNA, of each order; then two kinds, one richer in G and C."""
    shapes = [(order, (1.0,)) for order in range(CHAIN_ORDER + 1)]
    for order, richness in [*shapes, (1, (0.7, 1.4)), (CHAIN_ORDER, (0.7, 1.4))]:
        draft, names = Draft(), [f"b{index}" for index in range(len(richness))]
        for name, gc in zip(names, richness, strict=True):
            emission = own_emission(trainer.background, order, name, gc)
            onward = {**{other: 1.0 for other in names if other != name}, END: 1.0}
            draft.add(loop(name, trainer.mean_length / len(names), emission), onward)
        draft.after[START] = dict.fromkeys(names, 1.0)
        yield draft.finished()
