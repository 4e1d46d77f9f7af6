"""Timing, made-up input and Markdown tables for the benchmarks."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("CRMLANG_DATA", ROOT.parent / "shared" / "data"))
CRMLANG = (sys.executable, "-m", "crmlang")

# A child's peak memory starts at its parent's, so a small process stands between the two.
_LAUNCHER = """
import os, subprocess, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - began, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of several calls, after one that warms caches."""
    work()
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def run_process(
    *command: object, repeats: int = 1, statuses: Sequence[int] = (0,), **environment: str
) -> Usage:
    """The wall time and peak memory of a command's fastest run. Its output is dropped."""
    runs = []
    for _ in range(repeats):
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)],
            capture_output=True,
            text=True,
            env={**os.environ, "PYTHONDONTWRITEBYTECODE": "", **environment},
        )
        if done.returncode not in statuses:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        runs.append(Usage(*map(float, done.stdout.split())))
    return min(runs)


def random_dna(length: int, seed: int = 0) -> str:
    codes = np.random.default_rng(seed).integers(0, 4, length, np.uint8)
    return codes.tobytes().translate(bytes.maketrans(b"\0\1\2\3", b"ACGT")).decode()


def write_fasta(path: Path, records: Iterable[tuple[str, str]], width: int = 60) -> Path:
    with path.open("w") as file:
        for name, dna in records:
            file.write(f">{name}\n")
            file.writelines(dna[at : at + width] + "\n" for at in range(0, len(dna), width))
    return path


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Rows are printed as they come."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
