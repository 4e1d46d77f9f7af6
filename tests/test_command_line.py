"""What only a process of its own can show: pipes, terminals, signals and caches."""

import gzip
import json
import os
import pty
import resource
import signal
import subprocess
import sys
import time

import pytest

from tests.conftest import ROOT

CRMLANG = [sys.executable, "-m", "crmlang"]
DEMO = [ROOT / "specs" / "yeast_pac_rrpe.crm", ROOT / "examples" / "data" / "yeast_promoters.fa"]
MANY_HITS = b">a\n" + b"A" * 3_000_000


@pytest.fixture
def spec(write):
    return write("in/a.crm", 'motif A = iupac "AAAA"')


def run(*arguments, **options):
    return subprocess.run([*CRMLANG, *arguments], capture_output=True, **options)


def test_standard_input_gives_what_a_file_does(cli):
    expected = cli("scan", *DEMO).out.encode()
    assert expected.count(b"\n") > 100
    for content in (DEMO[1].read_bytes(), gzip.compress(DEMO[1].read_bytes())):
        assert run("scan", DEMO[0], "-", input=content).stdout == expected


def test_a_closed_pipe_is_quiet(spec, write):
    command = [*CRMLANG, "sites", spec, write("a.fa", MANY_HITS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        remarks = [line for line in process.stderr if b"compiling" not in line]
    assert (process.returncode, remarks) == (0, [])


def test_a_terminal_gets_a_table(spec, write):
    ours, theirs = pty.openpty()
    subprocess.run([*CRMLANG, "sites", spec, write("a.fa", ">[red]\x1b[2J\nAAAAA")], stdout=theirs)
    os.close(theirs)
    screen = os.read(ours, 1 << 16).decode()
    os.close(ours)
    assert "2 rows" in screen
    assert "[red]" in screen
    assert "\x1b[2J" not in screen


def test_a_failed_run_leaves_the_old_output(spec, write, cli):
    output = write("out/hits.tsv", "old")
    truncated = write("a.fa.gz", gzip.compress(MANY_HITS)[:-20])
    assert cli("sites", spec, truncated, "-o", output).status == 2

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    full = run("sites", spec, write("a.fa", MANY_HITS), "-o", output, preexec_fn=limit_file_size)
    assert (full.returncode, b"cannot write" in full.stderr) == (2, True)
    assert [(path.name, path.read_text()) for path in output.parent.iterdir()] == [
        ("hits.tsv", "old")
    ]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_old_output(number, spec, write):
    output = write("out/hits.tsv", "old")
    command = [*CRMLANG, "sites", spec, "-", "-o", output]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while len(os.listdir(output.parent)) == 1 and process.poll() is None:
            time.sleep(0.02)
        time.sleep(0.05)
        process.send_signal(number)
        assert b"Traceback" not in process.stderr.read()
    assert output.read_text() == "old"
    assert number == signal.SIGKILL or os.listdir(output.parent) == ["hits.tsv"]


def test_an_input_is_never_the_output(spec, write, cli):
    dna = write("a.fa", ">a\nAAAA\n")
    assert cli("sites", spec, dna, "-o", dna).status == 2
    assert dna.read_text() == ">a\nAAAA\n"


def test_caches_may_be_cold_shared_damaged_or_unwritable(write, tmp_path):
    program = (
        "import crmlang; from crmlang.io.sources import read_all; crmlang.fmt('crmlang 1');"
        "print(read_all('ACGT').codes)"
    )

    def start(cache):
        environment = {**os.environ, "CRMLANG_CACHE": str(cache), "NUMBA_BOUNDSCHECK": "0"}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([sys.executable, "-c", program], env=environment, **pipes)

    def compiled(process):
        out, err = process.communicate()
        assert out == b"[0 1 2 3 4]\n", err
        return b"compiling" in err

    cache = tmp_path / "cache"
    assert any([compiled(process) for process in [start(cache) for _ in range(3)]])
    assert not compiled(start(cache))
    for path in cache.iterdir():
        path.write_bytes(path.read_bytes()[:500])
    assert compiled(start(cache))
    assert compiled(start(write("file", "") / "cache"))


def test_compile_shows_consensus_cutoff_and_p(cli):
    assert "GCGATGAGGT" in cli("compile", DEMO[0]).out
    described = json.loads(cli("compile", DEMO[0], "--format", "json").out)
    assert described["motifs"][0]["p"] == pytest.approx(3e-4, rel=0.02)
    assert described["models"][0]["span"] == [21, 71]


def test_models_are_picked_by_name(cli):
    spec = ROOT / "specs" / "yeast_rap1.crm"
    assert {row["model"] for row in cli("scan", spec, DEMO[1], "--model", "rap1_pair").rows} == {
        "rap1_pair"
    }
    assert "did you mean 'rap1_pair'" in cli("score", spec, DEMO[1], "--model", "rap1pair").err
