"""The pages for a scan, a test and a learning run."""

from collections.abc import Iterable, Iterator

import numpy as np

import crmlang
from crmlang import stats
from crmlang.io.sequences import Sequences, whole_records
from crmlang.learn.result import Learned
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.report.draw.picture import picture
from crmlang.report.page import charts
from crmlang.report.page.maps import site_maps
from crmlang.report.page.markup import Html, document, grid, image, section, tag, tiles
from crmlang.run.models import verdicts
from crmlang.syntax import nodes
from crmlang.syntax.formatter import format_document
from crmlang.wording import p_text
from crmlang.workbench.assess.assessment import Assessment, ModelAssessment
from crmlang.workbench.site_maps import Gallery, SiteMap
from crmlang.workers import Workers

_SHOWN_LINES = 3000
_CELLS = "TP", "FP", "FN", "TN", "precision", "recall", "F1", "Fisher p", "AUROC"


def scan_page(
    spec: ResolvedSpec,
    chunks: Iterable[Sequences],
    workers: Workers,
    model: ModelNames,
    text: str | None,
    most: int,
) -> str:
    models = spec.select(model)
    galleries = [Gallery(spec, each, most) for each in models]
    matching, records, bases = [0] * len(models), 0, 0
    for batch in whole_records(chunks):
        records, bases = records + len(batch), bases + int(batch.records.lengths.sum())
        for index, each in enumerate(models):
            said = verdicts(spec, each.name, batch, workers)
            matching[index] += int(said.matches.sum())
            galleries[index].add(batch, said)
    parts: list[Html] = []
    for each, count, gallery in zip(models, matching, galleries, strict=True):
        figures = {"records": f"{records:,}", "bases": f"{bases:,}", "matching": f"{count:,}"}
        figures["share"] = f"{count / max(records, 1):.1%}"
        parts += _opening(spec, each, figures), _maps("Site maps", spec, each, gallery.maps())
    return _page("Scan", spec, models, text, parts)


def assessment_page(result: Assessment, text: str | None, most: int) -> str:
    models = result.spec.select([model.name for model in result.models])
    pairs = zip(models, result.models, strict=True)
    parts = [part for pair in pairs for part in _assessed(result, *pair, most)]
    return _page("Test", result.spec, models, text, parts)


def learning_page(learned: Learned, sequences: Sequences | None, most: int) -> str:
    spec, held_out = learned.spec, learned.cross_validation
    judged, models = held_out or learned.training, spec.select()[:1] if spec.models else ()
    figures = _figures(judged.confusion, judged.auroc)
    note = (
        f"Held out, in {held_out.folds.count} folds. The table's areas are means over folds; "
        "the curves pool the folds' scores."
        if held_out
        else "On the training records, which flatter the model. Add --cv for held-out figures."
    )
    rows = {"held out": held_out, **learned.comparisons} if held_out else {}
    evaluations = {**rows, "training": learned.training}
    rankings = {name: (each.labels, each.scores) for name, each in evaluations.items()}
    cells = ([name, *_cells(each.confusion, each.auroc)] for name, each in evaluations.items())
    table = grid(("", *_CELLS), cells)
    curves = tag("div.row", *charts.curves(rankings, judged.confusion))
    parts = [_opening(spec, each, figures, note) for each in models]
    parts.append(section("Classification", curves, table))
    if learned.history:
        parts.append(section("Fitness", charts.fitness(learned.history)))
    if models and sequences:
        said = verdicts(spec, models[0].name, sequences)
        shown = Gallery(spec, models[0], most).add(sequences, said).maps()
        parts.append(_maps("Site maps", spec, models[0], shown))
    kind = "Interrupted learning" if learned.interrupted else "Learning"
    return _page(kind, spec, models, None, parts)


def _assessed(
    result: Assessment, model: nodes.Model, assessed: ModelAssessment, most: int
) -> Iterator[Html]:
    counts, (scores, matches), labels = assessed.confusion, assessed.whole, result.labels
    yield _opening(result.spec, model, _figures(counts, stats.auroc(labels, scores)))
    cells = (("positives", counts.tp, counts.fn), ("negatives", counts.fp, counts.tn))
    confusion = grid(("", "match", "no match"), ((n, f"{a:,}", f"{b:,}") for n, a, b in cells))
    curves = charts.curves({"model": (labels, scores)}, counts)
    note = "The curves rank records by score. The dot is the model's own yes or no."
    yield section("Classification", tag("div.row", confusion, *curves), note=note)
    note = "A line earns its place if F1 falls without it."
    yield section("Without each line", _removals(assessed), note=note)
    if assessed.spacings:
        note = "All hits of the two sites, whatever the other lines say."
        note = note if isinstance(model, nodes.Crm) else "The decoded sites of two motifs."
        yield section("Spacing and orientation", *map(charts.spacing, assessed.spacings), note=note)
    for title, members in (
        ("Positives that match", labels & matches),
        ("Positives that do not match", labels & ~matches),
        ("Negatives that match", ~labels & matches),
    ):
        if len(index := np.flatnonzero(members)):
            gallery, said = Gallery(result.spec, model, most), assessed.whole.take(index)
            shown = gallery.add(result.sequences.take(index), said).maps()
            yield _maps(f"{title} ({len(index):,})", result.spec, model, shown)


def _removals(assessed: ModelAssessment) -> Html:
    rows = []
    for index, row in enumerate(assessed.table()):
        counts = stats.Confusion(row.tp, row.fp, row.fn, row.tn)
        kind = "span.good" if row.f1_change < -0.0005 else "span.bad"
        change = tag(kind, f"{row.f1_change:+.3f}") if index else ""
        name = tag("code", row.removed) if index else tag("b", "nothing")
        rows.append([name, *_cells(counts, row.auroc), change])
    return grid(("removed", *_CELLS, "F1 change"), rows)


def _cells(counts: stats.Confusion, auroc: float) -> list[str]:
    whole = (f"{count:,}" for count in (counts.tp, counts.fp, counts.fn, counts.tn))
    return [*whole, *_figures(counts, auroc).values()]


def _figures(counts: stats.Confusion, auroc: float) -> dict[str, str]:
    return {
        "precision": f"{counts.precision:.3f}",
        "recall": f"{counts.recall:.3f}",
        "F1": f"{counts.f1:.3f}",
        "Fisher p": p_text(counts.fisher_p),
        "AUROC": f"{auroc:.3f}",
    }


def _opening(
    spec: ResolvedSpec, model: nodes.Model, figures: dict[str, str], note: str = ""
) -> Html:
    diagram = image(
        picture(spec, model.name, "svg", all_edges=False).decode(), f"Diagram of {model.name}"
    )
    return tag("section", tiles(figures), tag("p.note", note) if note else "", diagram)


def _maps(title: str, spec: ResolvedSpec, model: nodes.Model, maps: list[SiteMap]) -> Html:
    motifs = [motif.name for motif in spec.motifs_of(model)]
    key = "Sites on strand + are above the line, and those on - below."
    key += " Pale ones are hits outside any match." * isinstance(model, nodes.Crm)
    return section(title, site_maps(maps, model, motifs), note=f"The {len(maps):,} best. {key}")


def _page(
    kind: str,
    spec: ResolvedSpec,
    models: Iterable[nodes.Model],
    text: str | None,
    parts: list[Html],
) -> str:
    lines = (text or format_document(spec.to_document())).expandtabs(4).splitlines()
    if len(lines) > _SHOWN_LINES:
        lines[_SHOWN_LINES:] = [f"# ... and {len(lines) - _SHOWN_LINES:,} more lines"]
    kinds = ("span.comment" if line.lstrip().startswith("#") else "span" for line in lines)
    source = tag("pre", Html("\n".join(map(tag, kinds, lines))))
    title = f"{kind}: {', '.join(model.name for model in models) or 'no model'}"
    return document(title, f"crmlang {crmlang.__version__}", *parts, section("Spec", source))
