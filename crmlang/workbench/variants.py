"""Which variants create, destroy or change a match."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Unpack

import numpy as np
from attrs import field, frozen

from crmlang import files
from crmlang.arrays import Ints
from crmlang.diagnostics import error, remarks
from crmlang.io.sources import Reading, Source, open_source, read_all
from crmlang.io.table import Column, Labels, Table
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.run.modules import Modules
from crmlang.syntax import nodes
from crmlang.workbench import effects
from crmlang.workbench.batches import Batch
from crmlang.workbench.effects import EFFECTS, LONGEST_REACH, Effects
from crmlang.workbench.haplotypes import Cutter, Haplotypes, packed
from crmlang.workbench.vcf import Allele, read_alleles
from crmlang.workers import Workers

DEFAULT_FLANK = 100


@frozen(eq=False, repr=False)
class VariantTable(Table):
    """`tested` counts alleles, and `skipped` counts the others by cause."""

    tested: int = 0
    skipped: Mapping[str, int] = field(factory=dict)


def variant_table(
    spec: ResolvedSpec,
    vcf: files.PathLike,
    genome: Source,
    workers: Workers,
    model: ModelNames = None,
    every: bool = False,
    flank: int = DEFAULT_FLANK,
    **reading: Unpack[Reading],
) -> VariantTable:
    """Rows are in the VCF's order. `flank` is what an hmm sees on each side of an allele."""
    models = spec.select(model)
    whole, masked = _in_regions(reading), bool(reading.get("mask_lower"))
    if not 1 <= flank <= LONGEST_REACH:
        raise error("bad-option", f"the flank must be from 1 to {LONGEST_REACH:,}")
    crms = [each for each in models if isinstance(each, nodes.Crm)]
    margins = [0 if whole else effects.margin_of(crm, spec) for crm in crms]
    scanner = Modules(spec, crms).scanner if crms else None
    skipped: Counter[str] = Counter()
    alleles = read_alleles(vcf, skipped)
    total = len(alleles) + skipped.total()
    cutter = Cutter(alleles, files.label(vcf), skipped)
    if whole:
        windows = cutter.within(read_all(genome, **reading))
    else:
        margin = max(margins + [flank] * (len(crms) < len(models)))
        windows = cutter.around(open_source(genome, keep_case=masked), margin)

    def judge(haplotypes: Haplotypes) -> list[Table]:
        batch = scanner and Batch.scanned(scanner, haplotypes.sequences)
        found = (
            effects.module_effects(each, batch, haplotypes, whole, every)
            if batch and isinstance(each, nodes.Crm)
            else effects.hmm_effects(spec, each.name, haplotypes, None if whole else flank, every)
            for each in models
        )
        regions = haplotypes.sequences.records.names[::2]
        return [_rows(i, part, haplotypes.alleles, regions) for i, part in enumerate(found)]

    parts = [t for tables in workers.map(judge, packed(windows, alleles, masked)) for t in tables]
    nothing = np.empty(0, np.int64)
    empty = _rows(0, Effects(nothing, nothing, np.empty((0, 2)), [], []), nothing, [])
    rows = Table.joined(parts or [empty])
    rows = rows.take(np.lexsort((rows["model"], rows["allele"])))
    columns = _described(rows, alleles, [each.name for each in models], whole)
    result = VariantTable(columns, None, total - skipped.total(), dict(+skipped))
    _sum_up(result)
    return result


def _in_regions(reading: Reading) -> bool:
    if reading.get("regions") or reading.get("genes"):
        return True
    if any(reading.get(name) is not None for name in ("ids", "tss", "upstream", "downstream")):
        raise error("bad-option", "ids, tss, upstream and downstream need regions or genes")
    return False


def _rows(model: int, found: Effects, alleles: Ints, regions: list[str]) -> Table:
    before, after = found.scores.T
    return Table(
        {
            "allele": alleles[found.rows],
            "model": np.full(len(found.rows), model),
            "effect": Labels(found.effect, EFFECTS),
            "ref_score": before,
            "alt_score": after,
            "difference": np.nan_to_num(after) - np.nan_to_num(before),
            "module": Labels.each(found.module),
            "part": Labels.each(found.part),
            "region": Labels.each([regions[row] for row in found.rows.tolist()]),
        }
    )


def _described(
    rows: Table, alleles: Sequence[Allele], models: list[str], whole: bool
) -> dict[str, Column]:
    shown = [alleles[index] for index in rows["allele"].tolist()]
    start = np.array([allele.start for allele in shown], np.int64)
    columns: dict[str, Column] = {
        "sequence": Labels.each([allele.chromosome for allele in shown]),
        "start": start,
        "end": start + np.array([len(allele.ref) for allele in shown], np.int64),
        "pos": start + 1,
        **{key: Labels.each([getattr(a, key) for a in shown]) for key in ("id", "ref", "alt")},
        **rows.columns,
        "model": Labels(rows["model"], models),
    }
    return {k: v for k, v in columns.items() if k != "allele" and (whole or k != "region")}


def _sum_up(result: VariantTable) -> None:
    counts = Counter(result["effect"].tolist())
    found = ", ".join(f"{counts[effect]:,} {effect}" for effect in EFFECTS[1:])
    remarks.info(f"{result.tested:,} alleles tested; matches: {found}")
    if result.skipped:
        causes = "; ".join(f"{cause}: {count:,}" for cause, count in result.skipped.items())
        remarks.warning(f"{sum(result.skipped.values()):,} alleles skipped ({causes})")
