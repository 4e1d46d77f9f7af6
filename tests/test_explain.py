import random
from itertools import combinations, product

import pytest

import crmlang
from crmlang.api.workbench import explain
from crmlang.syntax import nodes
from crmlang.syntax.printer import print_line
from crmlang.workbench.explain import misses
from tests import naive
from tests.conftest import ROOT
from tests.generate import random_dna, random_module

FIGURE = """
motif ONE = iupac "TGACTCAGC"
motif TWO = iupac "CCGGAAGTG"
motif THREE = iupac "GGGCGGGGC"
crm figure {
  site a = ONE strand +
  site b = TWO | THREE
  a before b
  a within 20bp of b
  module within 30bp of tss
}
"""
ONE, TWO, THREE = "TGACTCAGC", "CCGGAAGTG", "GGGCGGGGC"


def record(*parts):
    return "".join("A" * part if isinstance(part, int) else part for part in parts)


def test_the_four_ways_to_fail_figure_one_are_told_apart(cli, write):
    records = {
        "good": record(50, ONE, 10, THREE, 5),
        "order": record(50, TWO, 10, ONE, 5),
        "gap": record(50, ONE, 112, TWO, 5),
        "far": record(5, ONE, 10, TWO, 70),
        "strand": record(50, naive.reverse_complement(ONE), 10, TWO, 5),
        "both": record(5, ONE, 25, TWO, 70),
        "mutant": record(50, "TGACTCAGT", 10, TWO, 5),
        "empty": "",
    }
    fasta = write("f.fa", "".join(f">{name}\n{dna}\n" for name, dna in records.items()))
    rows = cli("explain", write("f.crm", FIGURE), fasta).rows
    assert list(rows[0])[:4] == ["sequence", "model", "match", "reason"]
    assert [row["match"] for row in rows] == list("10000000")
    assert [row["reason"] for row in rows[:7]] == [
        "matches at 50-78 (+)",
        "a before b: wrong order, b is 10bp before a",
        "a within 20bp of b: nearest gap is 112",
        "module within 30bp of tss: nearest gap is 70",
        "site a = ONE strand +: a is on strand -",
        "a within 20bp of b: gap is 25; module within 30bp of tss: gap is 70",
        "site a = ONE strand +: no hit, nearest is ONE at 50-59 (+), 1 mismatch too many",
    ]
    assert [row["line"] for row in rows] == [*"089", "10", *"6966"]
    assert rows[2]["sites"].startswith("a=ONE:50-59:+:18.0000,b=TWO:171-180:+")


def test_repressors_scores_and_crowding_are_named():
    spec = crmlang.loads(
        'motif E = iupac "CANNTG"\nmotif R = iupac "GGGGG"\n'
        "crm m {\nsite a = E\nsite b = E\nnot between a and b: R\n}\n"
        "crm n {\nsite g = 3 of E\n}\n"
    )
    table = explain(spec, ["CACGTGaGGGGGGaCACGTG", "aaCACGTGaa"])
    assert list(table["reason"]) == [
        "not between a and b: R: R at 8-13 (+) and 1 more",
        "site g = 3 of E: only 2 hits of 3",
        "site b = E: each hit overlaps another of the match",
        "site g = 3 of E: only 1 hit of 3",
    ]


def test_a_crowded_site_says_how_many_hits_fit():
    spec = crmlang.loads('motif A = iupac "AAAA"\ncrm m {\nsite g = 4 of A\n}')
    reasons = explain(spec, ["A" * 7, "A" * 11, "A" * 15])["reason"]
    assert [reason.partition(": ")[2] for reason in reasons] == [
        f"only {count} of 4 without overlaps" for count in ("1 hit", "2 hits", "3 hits")
    ]


def test_a_weak_word_is_measured_against_the_cutoff():
    rows = "\n".join(["30 0 0 0"] * 7 + ["20 10 0 0"])
    spec = crmlang.loads(
        f"motif M = counts where score >= 14.5 {{\n{rows}\n}}\ncrm m {{\nsite a = M\n}}"
    )
    score = naive.naive_score(spec.motifs[0], spec.background, "AAAAAAAC")
    (row,) = explain(spec, "GGAAAAAAACGG")
    assert (
        row.reason == f"site a = M: no hit, nearest is M at 2-10 (+), {14.5 - score:.3g} bits short"
    )


def naive_broken_sets(crm, hits, length, tss):
    """For each placing of the sites, the lines that it breaks and the hits that it chose."""
    lenient = [{r.first, r.second} for r in crm.of_kind(nodes.Before) if r.gap and r.gap[0] < 0]
    mirrored = [
        naive.Hit(length - h.end, length - h.start, "+-"[h.strand == "+"], *h[3:]) for h in hits
    ]
    views = [(hits, tss), (mirrored, length - tss)][
        : 1 + bool(crm.of_kind(nodes.EitherOrientation))
    ]
    for seen, point in views:
        free = (nodes.Site(site.name, site.motifs, None, site.copies) for site in crm.sites)
        for groups in product(*(naive._choices(site, sorted(seen)) for site in free)):
            chosen = dict(zip((site.name for site in crm.sites), groups, strict=True))
            pairs = (pair for pair in combinations(chosen, 2) if set(pair) not in lenient)
            if any(naive._overlap(*two) for x, y in pairs for two in product(chosen[x], chosen[y])):
                continue
            broken = [r for r in crm.rules if not naive._holds(r, chosen, seen, point)]
            broken += [
                site
                for site in crm.sites
                if site.strand and any(hit.strand != site.strand for hit in chosen[site.name])
            ]
            yield broken


def cases(seed, count):
    rng = random.Random(seed)
    while count:
        try:
            spec = crmlang.loads(random_module(rng))
        except crmlang.CrmError:
            continue
        records = [random_dna(rng, rng.randint(10, 45)) for _ in range(6)]
        hits = [naive.naive_hits(spec, dna) for dna in records]
        kept = [i for i in range(6) if naive.placements(spec.models[0], hits[i]) < 1500]
        if kept:
            count -= 1
            yield spec, [records[i] for i in kept], [hits[i] for i in kept]


def test_the_nearest_miss_breaks_as_few_lines_as_any_placing(monkeypatch):
    monkeypatch.setattr(misses, "FEW_PLACINGS", 10**6)
    near = 0
    for spec, records, hits in cases(1, 70):
        crm = spec.models[0]
        for row, dna, found in zip(explain(spec, records, tss=20), records, hits, strict=True):
            sets = list(naive_broken_sets(crm, found, len(dna), 20))
            assert row.match == ([] in sets)
            if sets and not row.match:
                near += 1
                named = row.reason.split("; ")
                assert len(named) == min(map(len, sets))
                assert any(
                    all(any(n.startswith(print_line(line) + ":") for n in named) for line in lines)
                    for lines in sets
                    if len(lines) == len(named)
                )
            assert bool(sets) == (row.score == row.score)
    assert near > 30


def reasons_by_both_ways(monkeypatch, spec, records):
    for few in (10**6, -1):
        monkeypatch.setattr(misses, "FEW_PLACINGS", few)
        yield explain(spec, records)["reason"]


def test_searching_finds_every_miss_of_one_line(monkeypatch):
    for spec, records, _ in cases(2, 40):
        for listed, searched in zip(*reasons_by_both_ways(monkeypatch, spec, records), strict=True):
            assert ("; " in listed) == ("; " in searched)


@pytest.mark.parametrize("listable", [0, 10**6])
@pytest.mark.parametrize(
    "line", ["a within 2bp of b", "span <= 16bp", "b before a by 0..1bp", "a within 3bp of tss"]
)
def test_searching_finds_the_distance_that_listing_finds(monkeypatch, listable, line):
    monkeypatch.setattr(misses, "LISTABLE_PLACINGS", listable)
    motifs = 'motif P = iupac "ACGG"\nmotif Q = iupac "TTCA"\n'
    spec = crmlang.loads(f"{motifs}crm m {{\nsite a = P\nsite b = 2 of Q\n{line}\n}}")
    rng = random.Random(4)
    records = [random_dna(rng, 400) for _ in range(40)]
    pairs = zip(*reasons_by_both_ways(monkeypatch, spec, records), strict=True)
    measured = [pair for pair in pairs if all(": nearest" in reason for reason in pair)]
    assert len(measured) > 2
    assert all(listed == searched for listed, searched in measured)


def test_chunks_and_threads_change_nothing(chunk_size):
    spec, rng = crmlang.loads(FIGURE), random.Random(3)
    records = [record(rng.randint(0, 50), ONE, rng.randint(0, 40), TWO, 28) for _ in range(30)]
    whole = list(explain(spec, records, threads=1))
    chunk_size(37)
    assert list(explain(spec, records, threads=2)) == whole


def test_the_library_s_figure_one():
    first, second = "TGAAAAATTT", "GCGATGAG"
    failing = [
        f"{second}CC{first}",
        f"{first}{'C' * 90}{second}",
        f"{first}CC{second}{'C' * 300}",
        f"{naive.reverse_complement(first)}CC{second}",
    ]
    assert list(explain(crmlang.load(ROOT / "specs" / "figure1.crm"), failing)["reason"]) == [
        "first before second: wrong order, second is 2bp before first",
        "first within 50bp of second: nearest gap is 90",
        "module within 200bp of tss: nearest gap is 300",
        "site first = RRPE strand +: first is on strand -",
    ]
    assert not len(explain(crmlang.load(ROOT / "specs" / "figure1.crm"), []))
