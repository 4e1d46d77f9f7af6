import os
import random
import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import pytest

import crmlang
from crmlang.api.pictures import draw, svg
from crmlang.report.draw.graph import shown_edges
from crmlang.report.draw.layers import lay_out
from crmlang.report.draw.logos import Card, letter_heights
from crmlang.report.draw.module_plan import ModulePlan
from crmlang.syntax import nodes
from tests.test_diff import HMM, MODULE, valid_modules

SIGNATURES = {"svg": b"<?xml", "png": b"\x89PNG", "pdf": b"%PDF"}


def texts(spec, **options):
    """Each label, with its distance from the left."""
    found = ElementTree.fromstring(svg(spec, **options)).iter("{http://www.w3.org/2000/svg}text")
    return {element.text: float(element.get("x")) for element in found}


def test_a_module_shows_every_line():
    shown = texts(crmlang.loads(MODULE))
    assert shown.keys() >= {
        "m", "a", "b", "c (−)", "RAP1", "p ≤ 0.01", "GATA (reversed)", "or", "7 to 9 bp",
        "≤ 80 bp, either order", "same strand", "span ≤ 1,000 bp", "total score ≥ 22 bits",
        "none upstream", "no EBOX between",
    }  # fmt: skip


def test_sites_stand_in_the_order_that_the_lines_force():
    lines = "site x = M\nsite y = M\nsite z = M\nz before tss\ntss before y\ny before x\n"
    shown = texts(crmlang.loads(f'motif M = iupac "ACG"\ncrm c {{\n{lines}}}'))
    assert shown["z"] < shown["TSS"] < shown["y"] < shown["x"]
    free = "sites may lie in any order that the arrows allow"
    assert free not in shown
    assert free in texts(crmlang.loads(MODULE))


def test_no_line_of_a_random_module_is_lost():
    for text in valid_modules(random.Random(1), 150):
        spec = crmlang.loads(text)
        (crm,) = spec.models
        plan, rules = ModulePlan(crm, spec), set(crm.rules)
        pairs = [{rule.first, rule.second} for rule in crm.of_kind(nodes.Within)]
        arrows = [r for r in rules if isinstance(r, nodes.Before) and {r.first, r.second} in pairs]
        shown = len(plan.measures) + sum("any order" not in note for note in plan.notes)
        assert len(rules) - len(arrows) <= shown <= len(rules)
        assert all(measure.left < measure.right for measure in plan.measures)


def test_logos():
    assert letter_heights((1, 0, 0, 0)) == [2, 0, 0, 0]
    assert letter_heights((0.5, 0, 0.5, 0)) == [0.5, 0, 0.5, 0]
    spec = crmlang.loads('background A .4 C .1 G .1 T .4\nmotif M = iupac "AN"')
    card = Card.of(spec.motifs[0], spec.background, reverse=True)
    assert [letter_heights(column) for column in card.columns] == [[0] * 4, [0, 0, 0, 2]]


def test_an_ensemble_shows_its_members():
    spec = crmlang.loads(HMM)
    shown = texts(spec)
    assert shown.keys() >= {"e", "h", "0.4", "0.6", "forward 0.7", "loop 2, stay 0.99", "end"}
    assert shown["start"] < shown["bg"] < shown["myod"] < shown["turn"]
    assert "myod" not in texts(spec, model="null")


def test_blocks_and_edges_never_share_a_place():
    rng = random.Random(1)
    for _ in range(20):
        names = [f"b{index}" for index in range(rng.randint(1, 10))]
        sizes = {n: (rng.uniform(30, 150), rng.uniform(20, 90)) for n in ["start", *names, "end"]}
        edges = [("start", names[0]), (names[-1], "end")]
        edges += sorted({(rng.choice(names), rng.choice(names)) for _ in range(2 * len(names))})
        places, routes = lay_out(sizes, edges, (20, 10), "end")
        for a, b in combinations({*places.values(), *(s for route in routes for s in route)}, 2):
            across, down = (a.width + b.width) / 2, (a.height + b.height) / 2
            assert abs(a.x - b.x) >= across - 0.01 or abs(a.y - b.y) >= down - 0.01


def test_a_dense_graph_keeps_every_block_connected_and_says_what_it_hides():
    names = [f"b{index}" for index in range(8)]
    lines = [f"block {name} = linear 1" for name in names] + [
        "start -> b0",
        "block rare = linear 1",
    ]
    lines += [f"{a} -> {b}" for a in names for b in names] + ["b7 -> rare 0.001", "rare -> b0"]
    lines += ["b3 -> end 0.001"]
    spec = crmlang.loads("hmm h {\n" + "\n".join(lines) + "\n}")
    assert {edge.target for edge in shown_edges(spec.hmm("h"))} == {*names, "rare", "end"}
    assert any(text.startswith("edges not shown: 38") for text in texts(spec))
    assert not any("not shown" in text for text in texts(spec, all_edges=True))


def test_a_motif_files_names_stay_text(cli, write):
    name = "<script>$\\x$&--</script>漢"
    path = write("m.jaspar", f">{name}\nA [ 9 0 ]\nC [ 0 9 ]\nG [ 0 0 ]\nT [ 0 0 ]\n")
    assert name in texts(crmlang.load_motifs(path))
    assert cli("draw", path, "-o", path.with_suffix(".png")) == (0, "", "")


def test_bytes_depend_on_the_spec_alone(write, tmp_path):
    path = write("s.crm", MODULE + HMM)
    script = (
        "import crmlang, sys; from crmlang.api.pictures import draw\n"
        "for to in sys.argv[2:]: draw(crmlang.load(sys.argv[1]), to)"
    )
    others = [tmp_path / f"other.{format}" for format in SIGNATURES]
    environment = {**os.environ, "PYTHONHASHSEED": "7", "SOURCE_DATE_EPOCH": "1"}
    subprocess.run([sys.executable, "-c", script, path, *others], check=True, env=environment)
    with matplotlib.rc_context({"font.family": "serif", "savefig.bbox": "tight"}):
        for other, (format, signature) in zip(others, SIGNATURES.items(), strict=True):
            draw(crmlang.load(path), ours := tmp_path / f"ours.{format}")
            assert ours.read_bytes().startswith(signature)
            assert ours.read_bytes() == other.read_bytes()
        assert matplotlib.rcParams["font.family"] == ["serif"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (MODULE, ["-o", "out.jpg"], "cannot draw as 'jpg'"),
        (MODULE, ["-o", "s.crm", "--format", "svg"], "would replace the input"),
        (MODULE, ["--model", "n"], "no model is named 'n'"),
        ("", [], "no model"),
        ("".join(f'motif M{n} = iupac "AC"\n' for n in range(301)), [], "at most 300"),
    ],
    ids=range(5),
)
def test_refusals(cli, write, monkeypatch, text, options, message):
    monkeypatch.chdir(write("s.crm", text).parent)
    outcome = cli("draw", "s.crm", *options)
    assert outcome.status == 2
    assert message in outcome.err
    assert os.listdir() == ["s.crm"]
