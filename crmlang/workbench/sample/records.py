"""A sample, and how each kind of model gives one."""

import numpy as np
from attrs import frozen

from crmlang import files
from crmlang.diagnostics import error
from crmlang.hmm.sampling import Drawn, draw
from crmlang.io.placing import place
from crmlang.io.sequences import OTHER, Records, decode
from crmlang.io.table import Table
from crmlang.model.spec import ResolvedSpec
from crmlang.stats.seeds import generator
from crmlang.syntax import nodes
from crmlang.workbench.sample.modules import DEFAULT_LENGTH, ModuleSampler, find_line

_LINE = 60


@frozen(eq=False, repr=False)
class Sample:
    """`records` maps names to DNA, and `truth` has a row for each site that was put there."""

    records: dict[str, str]
    truth: Table

    def __repr__(self) -> str:
        return f"<Sample: {len(self.records):,} records with {len(self.truth):,} sites>"

    def write(self, path: files.PathLike) -> None:
        """Saves the records as FASTA."""
        with files.writing(path) as stream:
            for name, dna in self.records.items():
                lines = "".join(f"{dna[at : at + _LINE]}\n" for at in range(0, len(dna), _LINE))
                stream.write(f">{name}\n{lines}".encode())


def sample_model(
    spec: ResolvedSpec,
    model: nodes.Model,
    count: int,
    length: int | None,
    tss: int | None,
    breaking: str | int | None,
    seed: int,
) -> Sample:
    if count < 1 or (length is not None and length < 1) or (tss or 0) < 0:
        raise error("bad-option", "a sample needs 1 record or more, each of 1 base or more")
    random = generator(seed)
    if isinstance(model, nodes.Crm):
        broken = None if breaking is None else find_line(model, breaking)
        parts = [ModuleSampler(spec, model, broken, length, tss, random).draw(count)]
        return _named(parts, f"{model.name}_miss" if broken else model.name)
    if breaking is not None or tss is not None:
        raise error("bad-option", "only a crm has a TSS, or lines to break")
    members, composition = spec.members(model), spec.background.composition
    shares = map(len, np.array_split(np.empty((count, 0)), len(members)))
    parts = [
        draw(
            hmm, composition, share, length or (DEFAULT_LENGTH if hmm.open_ended else None), random
        )
        for hmm, share in zip(members, shares, strict=True)
        if share
    ]
    return _named(parts, model.name)


def _named(parts: list[Drawn], stem: str) -> Sample:
    dna: dict[str, str] = {}
    tables = []
    for codes, start, end, minus, motifs in parts:
        lengths = np.diff(np.flatnonzero(codes == OTHER), prepend=-1) - 1
        names = [f"{stem}_{len(dna) + number + 1}" for number in range(len(lengths))]
        dna.update(zip(names, decode(codes).decode().splitlines(), strict=True))
        records = Records.laid_out(names, lengths)
        where = place(records, records.index_at(start), start, end, minus)
        tables.append(Table({**where, "motif": motifs}))
    return Sample(dna, Table.joined(tables))
