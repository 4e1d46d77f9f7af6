"""Which variants create, destroy or change a match."""

from collections import Counter
from collections.abc import Mapping
from typing import Unpack

import numpy as np
from attrs import field, frozen

from crmlang import files
from crmlang.arrays import Ints
from crmlang.diagnostics import error, remarks
from crmlang.io.sources import Reading, Source, open_source, read_all
from crmlang.io.table import Column, Labels, Table
from crmlang.io.text import Text
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.run.modules import Modules
from crmlang.syntax import nodes
from crmlang.workbench.batches import Batch
from crmlang.workbench.variants import effects
from crmlang.workbench.variants.effects import EFFECTS, LONGEST_REACH, Effects
from crmlang.workbench.variants.haplotypes import Haplotypes
from crmlang.workbench.variants.vcf import Alleles, read_alleles
from crmlang.workbench.variants.windows import Cutter, Windows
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

    def judge(part: Windows) -> list[Table]:
        haplotypes = Haplotypes.of(part, alleles, masked)
        batch = scanner and Batch.scanned(scanner, haplotypes.sequences)
        found = (
            effects.module_effects(each, batch, haplotypes, whole, every)
            if batch and isinstance(each, nodes.Crm)
            else effects.hmm_effects(spec, each.name, haplotypes, None if whole else flank, every)
            for each in models
        )
        return [_rows(index, each, part.allele, part.region) for index, each in enumerate(found)]

    parts = [t for tables in workers.map(judge, windows) for t in tables]
    nothing, no_text = np.empty(0, np.int64), Text.blank(0)
    empty = _rows(
        0, Effects(nothing, nothing, np.empty((0, 2)), no_text, no_text), nothing, no_text
    )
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


def _rows(model: int, found: Effects, alleles: Ints, regions: Text) -> Table:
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
            "region": Labels.each(regions[found.rows]),
        }
    )


def _described(rows: Table, alleles: Alleles, models: list[str], whole: bool) -> dict[str, Column]:
    shown = alleles.take(rows["allele"])
    columns: dict[str, Column] = {
        "sequence": Labels.each(shown.chromosomes),
        "start": shown.starts,
        "end": shown.starts + shown.refs.lengths,
        "pos": shown.starts + 1,
        "id": Labels.each(shown.ids.otherwise(shown.ids.lengths == 0, ".")),
        "ref": Labels.each(shown.refs),
        "alt": Labels.each(shown.alts),
        **rows.columns,
        "model": Labels(rows["model"], models),
    }
    return {k: v for k, v in columns.items() if k != "allele" and (whole or k != "region")}


def _sum_up(result: VariantTable) -> None:
    counts = np.bincount(result.labels("effect").codes, minlength=len(EFFECTS))
    found = ", ".join(map("{:,} {}".format, counts[1:], EFFECTS[1:]))
    remarks.info(f"{result.tested:,} alleles tested; matches: {found}")
    if result.skipped:
        causes = "; ".join(f"{cause}: {count:,}" for cause, count in result.skipped.items())
        remarks.warning(f"{sum(result.skipped.values()):,} alleles skipped ({causes})")
