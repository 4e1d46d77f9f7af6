import os
import signal
from pathlib import Path
from typing import NamedTuple

import pytest

from crmlang.cli.main import main
from crmlang.io import sequences

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("CRMLANG_DATA", ROOT.parent / "shared" / "data"))

# A shell starts background jobs with Ctrl-C ignored, and our child processes would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def data():
    if not DATA.is_dir():
        pytest.skip("set CRMLANG_DATA to run the tests on real data")
    return DATA


@pytest.fixture
def chunk_size(monkeypatch):
    """Sets the size of chunks, so that small inputs have many borders."""
    return lambda size: monkeypatch.setattr(sequences, "CHUNK_SIZE", size)


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes under a name in a fresh folder, and returns the path."""

    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        header, *rows = (line.split("\t") for line in self.out.splitlines())
        return [dict(zip(header, row, strict=True)) for row in rows]


@pytest.fixture
def cli(capfd):
    """Runs a command in this process."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capfd.readouterr())

    return run


@pytest.fixture
def local_cluster(tmp_path):
    with pytest.importorskip("distributed").LocalCluster(
        n_workers=0,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        local_directory=str(tmp_path),
    ) as started:
        yield started
