"""The state of a search between two generations, and the file that keeps it."""

import json
import os
from collections.abc import Sequence
from typing import Any

from attrs import astuple, evolve, frozen

from crmlang import files
from crmlang.diagnostics import Span, error
from crmlang.learn.hmm.trainer import Trained
from crmlang.model.background import Background
from crmlang.model.hmm import Block, BlockHmm, Edge, Emission
from crmlang.model.motif import Motif


@frozen(eq=False)
class Generation:
    """`history` has the best fitness of each generation so far, the first one included."""

    population: tuple[Trained, ...]
    history: tuple[float, ...]
    champions: tuple[Trained, ...] = ()  # of earlier generations, for the ensemble

    @property
    def number(self) -> int:
        return len(self.history) - 1

    @property
    def best(self) -> Trained:
        return max(self.population, key=lambda member: member.fitness)


@frozen
class Checkpoint:
    """`run` tells the inputs and options that a file belongs to."""

    path: files.PathLike
    run: str

    def save(self, state: Generation) -> None:
        groups = [list(map(_plain, group)) for group in (state.population, state.champions)]
        files.write_text(
            self.path, json.dumps({"run": self.run, "history": state.history, "models": groups})
        )

    def load(self, motifs: Sequence[Motif]) -> Generation | None:
        if not os.path.exists(self.path):
            return None
        named, where = {motif.name: motif for motif in motifs}, Span(files.label(self.path))
        hint = "remove it to start afresh, or name another"
        try:
            saved = json.loads(files.read_text(self.path))
            if saved["run"] != self.run:
                raise error(
                    "bad-checkpoint", "this checkpoint is of other inputs or options", where, hint
                )
            population, champions = (
                tuple(_trained(m, named) for m in group) for group in saved["models"]
            )
            return Generation(population, tuple(saved["history"]), champions)
        except (ValueError, LookupError, TypeError):
            raise error("bad-checkpoint", "this is no checkpoint", where, hint) from None


def _plain(member: Trained) -> Any:
    blocks = [(astuple(evolve(b, motif=None)), b.motif and b.motif.name) for b in member.hmm.blocks]
    return blocks, list(map(astuple, member.hmm.edges)), member.fitness, member.edge_uses


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value


def _trained(saved: Any, motifs: dict[str, Motif]) -> Trained:
    def block(fields: Any, motif: str | None) -> Block:
        emission = fields[6] and Emission(Background(*fields[6][0]), *fields[6][1:])
        return evolve(Block(*fields), emission=emission, motif=motifs[motif] if motif else None)

    blocks, edges, fitness, uses = _tuples(saved)
    hmm = BlockHmm("draft", tuple(block(*each) for each in blocks), tuple(Edge(*e) for e in edges))
    return Trained(hmm, fitness, uses)
