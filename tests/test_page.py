import html
import json
import os
import random
import re
import shutil
import subprocess

import pytest

import crmlang
from crmlang.api.reports import write_report
from crmlang.learn.evaluation import cross_validate
from crmlang.learn.folds import assign_folds
from crmlang.learn.inputs import read_dataset
from crmlang.learn.result import conclude
from tests.generate import random_dna

SPEC = """# </pre><script>document.title='spec'</script>
motif E = iupac "CAGGTG"
motif G = iupac "GATAAG"
crm pair {
  site e = E
  site g = G
  e before g by 7..9bp
}
"""
HOSTILE = [
    "<script>document.title='ran'</script>",
    "\"><img/src=x/onerror=document.title='ran'>",
    "'onmouseover='alert(1)",
    "</title></svg></div><svg/onload=document.title='ran'>",
    "&lt;b&gt;&amp",
    "<!--",
    "${7*7}{{7*7}}%s",
    "基因β",
    "W" * 3000,
]
# The page has no script of its own, so a copy of it is given this one.
PROBE = """<script>onload = () => { document.body.dataset.seen = JSON.stringify({
  title: document.title,
  names: [...document.querySelectorAll(".name")].map(each => each.textContent),
  headings: [...document.querySelectorAll("h2")].map(each => each.textContent),
  images: [...document.images].map(each => [each.alt, each.naturalWidth > 100]),
  sites: [...document.querySelectorAll("rect.site")].filter(r => r.getBBox().width > 0).length,
  scripts: document.scripts.length,
  handlers: [...document.all].flatMap(e => e.getAttributeNames()).filter(a => /^on/.test(a)),
  fetched: performance.getEntriesByType("resource").map(each => each.name),
  overflow: document.documentElement.scrollWidth > innerWidth,
}) }</script>"""
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --dump-dom"""


@pytest.fixture
def browse(tmp_path):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), "")
    if not browser:
        pytest.skip("no Chromium on PATH")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []

    def seen(page):
        # Without its policy, the page has only its escaping to keep names from running.
        text, removed = re.subn("<meta http-equiv=[^>]*>", PROBE, page.read_text("utf-8"))
        assert removed == 1
        probed = tmp_path / "probed.html"
        probed.write_text(text, "utf-8")
        command = [browser, *FLAGS.split(), *as_root, f"--user-data-dir={tmp_path / 'profile'}"]
        done = subprocess.run([*command, probed.as_uri()], capture_output=True, timeout=120)
        found = json.loads(html.unescape(re.search('data-seen="(.*?)"', done.stdout.decode())[1]))
        assert (found["scripts"], found["handlers"], found["fetched"]) == (1, [], [])
        assert not found["overflow"]
        assert all(loaded for _, loaded in found["images"])
        return found | {"images": [name for name, _ in found["images"]]}

    return seen


@pytest.fixture
def inputs(write):
    rng = random.Random(0)

    def fasta(gaps):
        records = (f"{random_dna(rng, 30)}CAGGTG{'A' * gap}GATAAG" for gap in gaps)
        return "".join(f">{name}\n{dna}\n" for name, dna in zip(HOSTILE, records, strict=True))

    pos, neg = write("p.fa", fasta([8] * 8 + [20])), write("n.fa", fasta([7] + [2] * 8))
    return write("s.crm", SPEC), pos, neg


def test_a_scan_shows_hostile_names_as_text(cli, inputs, browse, tmp_path):
    spec, pos, _ = inputs
    assert cli("report", spec, pos, "-o", tmp_path / "r.html").status == 0
    seen = browse(tmp_path / "r.html")
    assert (seen["title"], seen["names"], seen["sites"]) == ("Scan: pair", HOSTILE, 16)
    assert seen["images"] == ["Diagram of pair"]


def test_a_test_has_curves_spacing_and_both_kinds_of_error(cli, inputs, browse, tmp_path):
    spec, pos, neg = inputs
    assert cli("report", spec, "--pos", pos, "--neg", neg, "-o", tmp_path / "r.html").status == 0
    seen = browse(tmp_path / "r.html")
    assert seen["images"][1:] == ["ROC curve", "Precision-recall curve", "Spacing of e and g"]
    assert {"Positives that do not match (1)", "Negatives that match (1)"} < set(seen["headings"])
    assert seen["names"] == [*HOSTILE, HOSTILE[0]]


def test_a_learning_run_has_its_fitness_curve(inputs, browse, tmp_path):
    spec, data = crmlang.load(inputs[0]), read_dataset(*inputs[1:])
    checked = cross_validate(lambda _: spec, data, assign_folds(data, 3, "index"))
    learned = conclude("learn crm", spec, data, {}, checked, history=[0.2, 0.7, 0.9])
    write_report(learned, tmp_path / "r.html", inputs[1])
    seen = browse(tmp_path / "r.html")
    assert seen["images"][1:] == ["ROC curve", "Precision-recall curve", "Fitness curve"]
    assert seen["names"] == HOSTILE


def test_a_long_record_is_shown_round_each_match(tmp_path):
    module = "CAGGTG" + "A" * 8 + "GATAAG"
    write_report(crmlang.loads(SPEC), tmp_path / "r.html", {"chr": ("C" * 30_000 + module) * 2})
    found = re.findall(r"found at (\S+)", (tmp_path / "r.html").read_text("utf-8"))
    assert found == ["30000-30020", "60020-60040"]


def test_the_best_records_are_shown_in_whichever_chunk_they_lie(tmp_path, chunk_size):
    rng = random.Random(0)
    spec = crmlang.loads(SPEC.replace('"GATAAG"', '"GATAAG" where mismatches <= 3'))
    records = {f"record{n}": f"CAGGTG{random_dna(rng, 30)}" for n in range(60)}
    matching = [row for row in spec.score(records) if row.match]
    best = [row.sequence for row in sorted(matching, key=lambda row: -row.score)[:5]]
    for size in (100, 10_000):
        chunk_size(size)
        write_report(spec, tmp_path / "r.html", records, maps=5)
        shown = re.findall(r"record\d+", (tmp_path / "r.html").read_text("utf-8"))
        assert list(dict.fromkeys(shown)) == best


def test_a_report_needs_one_kind_of_input_and_spares_it(cli, inputs):
    spec, pos, neg = inputs
    for arguments in ([], [pos, "--pos", pos], [pos, "--neg", neg], [pos, "-o", pos]):
        assert cli("report", spec, *arguments).status == 2
    assert pos.read_text("utf-8").startswith(">")
