import random
from collections import Counter

import numpy as np
import pytest

import crmlang
from crmlang import stats
from crmlang.api.workbench import assess
from crmlang.hits.scanner import Scanner
from tests import naive
from tests.generate import random_dna

MOTIFS = 'motif E = iupac "CAGGTG"\nmotif G = iupac "GATAA"\nmotif R = iupac "TTTTT"\n'
LINES = ["site e = E strand +", "site g = G", "e before g by 7..9bp", "not upstream: R"]


def module(lines):
    return MOTIFS + "crm pair {\n" + "\n".join(lines) + "\n}\n"


@pytest.fixture(scope="module")
def classes():
    rng = random.Random(0)

    def planted(gap):
        parts = random_dna(rng, 40), "CAGGTG", random_dna(rng, gap), "GATAA", random_dna(rng, 40)
        return "".join(parts)

    return (
        [planted(rng.randint(7, 9)) for _ in range(40)],
        [planted(rng.randint(0, 25)) for _ in range(60)],
    )


def test_each_row_is_what_the_spec_gives_without_that_line(classes):
    versions = {
        "nothing": LINES,
        LINES[0]: [LINES[1], LINES[3]],
        "strand + of site e": ["site e = E", *LINES[1:]],
        LINES[1]: [LINES[0], LINES[3]],
        LINES[2]: [*LINES[:2], LINES[3]],
        LINES[3]: LINES[:3],
    }
    rows = list(assess(crmlang.loads(module(LINES)), *classes).table)
    assert [row.removed for row in rows] == list(versions)
    labels = np.arange(100) < 40
    for row, lines in zip(rows, versions.values(), strict=True):
        scored = crmlang.loads(module(lines)).score([*classes[0], *classes[1]])
        counts = stats.Confusion.of(labels, scored["match"])
        assert (row.tp, row.fp, row.fn, row.tn) == (counts.tp, counts.fp, counts.fn, counts.tn)
        assert (row.f1, row.p) == (counts.f1, counts.fisher_p)
        assert row.auroc == stats.auroc(labels, scored["score"])
    assert rows[4].f1_change < -0.2 < 0 <= rows[5].f1_change


@pytest.mark.parametrize("extra", [[], ["either orientation"]])
def test_spacing_counts_records_as_a_plain_loop_does(classes, extra):
    spec = crmlang.loads(module(LINES + extra))
    records = [[dna + naive.reverse_complement(dna[30:]) for dna in part] for part in classes]
    table = assess(spec, *records, pairs=[("e", "g")], max_gap=60).spacing
    for column, part in zip(("positives", "negatives"), records, strict=True):
        expected = Counter()
        for dna in part:
            hits = naive.naive_hits(spec, dna)
            expected.update(
                {
                    (
                        "e before g"
                        if (e.start < g.start) != (bool(extra) and e.strand == "-")
                        else "g before e",
                        "same" if e.strand == g.strand else "opposite",
                        gap,
                    )
                    for e in hits
                    for g in hits
                    if (e.motif, g.motif) == ("E", "G")
                    and 0 <= (gap := max(e.start, g.start) - min(e.end, g.end)) <= 60
                }
            )
        found = {(r.order, r.strands, r.gap): getattr(r, column) for r in table}
        assert {key: count for key, count in found.items() if count} == expected


@pytest.fixture
def arguments(classes, write):
    pos, neg = ("".join(f">r{i}\n{dna}\n" for i, dna in enumerate(part)) for part in classes)
    spec = write("s.crm", module(LINES))
    return "test", spec, "--pos", write("p.fa", pos), "--neg", write("n.fa", neg)


def test_the_command_gives_figures_spacing_or_text(cli, arguments):
    assert [row["removed"] for row in cli(*arguments).rows][:2] == ["nothing", LINES[0]]
    busiest = max(cli(*arguments, "--pair", "e", "g").rows, key=lambda row: int(row["positives"]))
    assert (busiest["order"], busiest["strands"]) == ("e before g", "same")
    assert 7 <= int(busiest["gap"]) <= 9
    text = cli(*arguments, "--format", "text").out
    assert all(part in text for part in ("no match", "Fisher p", "e before g", "█"))


def test_an_unknown_site_is_refused(cli, arguments):
    outcome = cli(*arguments, "--pair", "e", "x")
    assert outcome.status == 2
    assert "the sites are e, g" in outcome.err


def test_figures_do_not_depend_on_the_size_of_batches(classes, monkeypatch):
    def figures():
        result = assess(crmlang.loads(module(LINES)), *classes, threads=2)
        return list(result.table), list(result.spacing)

    whole = figures()
    monkeypatch.setattr(Scanner, "piece_size", 700)
    assert figures() == whole
