import math
import os
import random
from collections import Counter

import numpy as np
import pytest

import crmlang
from crmlang.io.sources import stream
from crmlang.match import stretches
from crmlang.match.searcher import Searcher
from crmlang.resolve.resolver import resolve
from crmlang.run.models import scan_tables
from crmlang.syntax import nodes
from crmlang.workers import Workers
from tests.generate import random_dna, random_module
from tests.naive import naive_hits, naive_matches, naive_minimal_spans, placements

SEEDS = int(os.environ.get("CRMLANG_SEEDS", "40"))
SURE_TO_MATCH = "\ncrm sure {\nsite x = Q\n}"


def matches_of(table):
    """As (sequence, start, end, strand, hits), with the score."""
    hits = [[] for _ in range(len(table))]
    for site in table.sites:
        hits[site.match].append((site.site, site.start, site.end, site.strand, site.motif))
    return [
        ((row.sequence, row.start, row.end, row.strand, tuple(sorted(own))), row.score)
        for row, own in zip(table, hits, strict=True)
    ]


def small_records(rng, spec, count):
    """Records with few enough hits for brute force."""
    records = {}
    for index in range(count):
        dna = random_dna(rng, rng.randint(20, 120), rng.choice(["ACGT", "ACGT", "AAACGTTTN"]))
        hits = naive_hits(spec, dna)
        while placements(spec.models[0], hits) > 3000:
            dna = dna[: len(dna) * 7 // 8]
            hits = [hit for hit in hits if hit.end <= len(dna)]
        records[f"r{index}"] = dna, hits
    return records


@pytest.mark.parametrize("seed", range(SEEDS))
def test_matches_are_those_of_brute_force(seed, chunk_size):
    rng = random.Random(seed)
    checked = 0
    while checked < 5:
        text = random_module(rng)
        resolution = resolve(text)
        codes = {problem.code for problem in resolution.problems if problem.severity == "error"}
        if codes - {"contradiction"}:
            continue
        spec = crmlang.Spec.of(resolution.partial)
        crm, records = spec.models[0], small_records(rng, spec, 4)
        tss = rng.choice([None, rng.randint(0, 40)])

        def brute_force(ignoring=(), crm=crm, records=records, tss=tss):
            return {
                name: naive_matches(crm, hits, len(dna), len(dna) if tss is None else tss, ignoring)
                for name, (dna, hits) in records.items()
            }

        expected = brute_force()
        if codes:
            assert not any(expected.values()), text
            continue
        checked += any(expected.values())
        dna = {name: dna for name, (dna, _) in records.items()}
        chunk_size(rng.choice([5, 23, 1000]))
        every = {(name, *m[:3], m.hits): m.score for name in dna for m in expected[name]}

        listed = matches_of(spec.scan(dna, tss=tss, all=True, threads=1))
        assert Counter(key for key, _ in listed) == Counter(every.keys()), text

        found = matches_of(spec.scan(dna, tss=tss, threads=2))
        spans = {(n, *s): b for n in dna for s, b in naive_minimal_spans(expected[n]).items()}
        assert [key[:3] for key, _ in found] == list(spans), text
        for key, score in found:
            assert score == pytest.approx(spans[key[:3]]) == every[key], text

        scores = spec.score(dna, tss=tss, threads=1)
        unscored = brute_force(ignoring=nodes.MinScore).values()
        best = [max((match.score for match in own), default=math.nan) for own in unscored]
        assert list(scores["score"]) == pytest.approx(best, nan_ok=True), text
        assert list(scores["match"]) == [bool(own) for own in expected.values()], text


@pytest.mark.parametrize("seed", range(SEEDS // 2))
def test_results_do_not_depend_on_chunks_or_threads(seed, chunk_size):
    rng = random.Random(seed)
    texts = iter(lambda: random_module(rng), None)
    text = next(t for t in texts if all(p.severity != "error" for p in resolve(t).problems))
    second = "crm other {\nsite x = 2 of P\nspan <= 30bp\nnot upstream within 9bp: Q\n}"
    spec = crmlang.loads(text + second + SURE_TO_MATCH)
    longest = 600 if text.count(" of ") < 2 else 150  # groups that vie for hits are slow to score
    records = [random_dna(rng, length) for length in (longest, 0, 30, longest // 3)]
    results = []
    for size, threads in ((1 << 20, 1), (97, 2)):
        chunk_size(size)
        table = spec.scan(records, threads=threads)
        results.append((list(table), list(table.sites), repr(spec.score(records, threads=threads))))
    assert results[0][0]
    assert results[0] == results[1]


def test_a_palindrome_fills_one_site_and_matches_once():
    spec = crmlang.loads(
        'motif E = iupac "CACGTG"\ncrm one {\nsite a = E\neither orientation\n}\n'
        "crm two {\nsite a = E\nsite b = E\n}\ncrm group {\nsite g = 2 of E\n}"
    )
    assert [(row.model, row.start, row.strand) for row in spec.scan("ttCACGTGtt")] == [
        ("one", 2, "+")
    ]


@pytest.mark.parametrize(("unit", "step", "span"), [("A", 1, 13 * 6), ("AAAAAAC", 7, 13 * 7 - 1)])
def test_many_copies_in_repeats_give_one_match_a_start(unit, step, span):
    spec = crmlang.loads('motif A = iupac "AAAAAA"\ncrm m {\nsite g = 13 of A\nspan <= 700bp\n}')
    table = spec.scan(unit * 3000)
    assert np.array_equal(table["start"], np.arange(0, 3000 * len(unit) - span + 1, step))
    assert set(table["end"] - table["start"]) == {span}


def test_listing_too_many_matches_is_refused():
    spec = crmlang.loads('motif A = iupac "AAAAAA"\ncrm m {\nsite g = 13 of A\nspan <= 700bp\n}')
    with pytest.raises(crmlang.CrmError, match="too many matches"):
        spec.scan("A" * 2000, all=True)


@pytest.mark.parametrize("size", [64, 500, 10_000])
def test_best_keeps_one_of_each_run_of_overlapping_matches(size, chunk_size):
    chunk_size(size)
    rng = random.Random(size)
    spec = crmlang.loads(
        'motif M = iupac "ACGT" where mismatches <= 1\n'
        "crm two {\nsite g = 2 of M\nspan <= 25bp\n}\ncrm four {\nsite g = 4 of M\nspan <= 90bp\n}"
    )
    records = [random_dna(rng, length) for length in (3000, 0, 200, 1500)]
    every, runs = list(spec.scan(records)), {}
    for row in every:
        own = runs.setdefault((row.sequence, row.model), [])
        if not own or row.start >= max(other.end for other in own[-1]):
            own.append([])
        own[-1].append(row)
    best = [max(run, key=lambda row: row.score) for own in runs.values() for run in own]
    assert 20 < len(best) < len(every) / 2
    assert list(spec.scan(records, best=True)) == [row for row in every if row in best]


def test_dense_hits_are_matched_a_part_at_a_time(monkeypatch):
    spec = crmlang.loads('motif A = iupac "AAA"\ncrm m {\nsite g = 3 of A\nspan <= 12bp\n}')
    records = ["A" * 900 + "CC" + "AAAC" * 200, "A" * 30]
    expected = matches_of(spec.scan(records)), list(spec.score(records))
    monkeypatch.setattr(stretches, "_MOST_HITS", 50)
    assert max(map(len, scan_tables(spec, stream(records), Workers(1)))) < 100
    assert (matches_of(spec.scan(records)), list(spec.score(records))) == expected


@pytest.mark.parametrize("seed", range(SEEDS // 4))
def test_modules_that_share_the_least_memory_match_as_each_does_alone(seed, monkeypatch):
    rng = random.Random(seed)
    motifs, models = random_module(rng).partition("crm m")[0], []
    while len(models) < 5:
        model = f"crm m{len(models)}" + random_module(rng).partition("crm m")[2]
        if all(problem.severity != "error" for problem in resolve(motifs + model).problems):
            models.append(model)
    spec = crmlang.loads(motifs + "".join(models) + SURE_TO_MATCH)
    records = [random_dna(rng, length) for length in (300, 0, 30, 100)]
    alone = {crm.name: matches_of(spec.scan(records, model=crm.name)) for crm in spec.models}
    assert any(alone.values())

    start = Searcher.__init__

    def start_small(self, *arguments):
        start(self, *arguments)
        self._make_room(self._sizes._make([1] * len(self._sizes)))

    monkeypatch.setattr(Searcher, "__init__", start_small)
    together = spec.scan(records)
    assert {name: matches_of(together.take(together["model"] == name)) for name in alone} == alone
