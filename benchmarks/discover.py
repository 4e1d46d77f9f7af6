"""Motif discovery: speed beside STREME, known motifs found, and findings on shuffled labels."""

import argparse
import gzip
import logging
import shutil
import tempfile
from pathlib import Path

import numpy as np
from attrs import evolve

from benchmarks.common import CRMLANG, DATA, best_time, print_table, run_process
from crmlang.api.discovery import discover
from crmlang.learn.discover.similarity import Library
from crmlang.learn.discover.testing import SIGNIFICANT, find_and_test
from crmlang.learn.inputs import read_dataset
from crmlang.model.background import UNIFORM
from crmlang.model.motif import Pattern
from crmlang.workers import Workers

STREME_FIRST = "TTTGCATRASAAWG"  # on oct4, by STREME 5.4.1
PROMOTERS = DATA / "yeast" / "promoters.fa.gz"
YEAST_SETS = sorted((DATA / "yeast" / "sets").glob("*.txt"))


def peaks(name):
    return [DATA / "chip" / f"{name}.{side}.fa.gz" for side in ("pos", "neg")]


def speed_rows(name):
    pos, neg = peaks(name)
    for threads in (1, 2):
        command = "discover", "--pos", pos, "--neg", neg, "--threads", threads
        seconds, megabytes = run_process(*CRMLANG, *command, repeats=3)
        yield name, f"crmlang discover, {threads} threads", f"{seconds:.2f}", f"{megabytes:.0f}"
    yield name, "Python call, warm", f"{best_time(lambda: discover(pos, neg, threads=1)):.2f}", ""
    if shutil.which("streme"):
        with tempfile.TemporaryDirectory() as folder:
            plain = [Path(folder, path.stem) for path in (pos, neg)]
            for copy, path in zip(plain, (pos, neg), strict=True):
                copy.write_bytes(gzip.decompress(path.read_bytes()))
            options = "--dna", "--nmotifs", 5, "--text"
            seconds, megabytes = run_process("streme", "--p", plain[0], "--n", plain[1], *options)
        yield name, "STREME", f"{seconds:.2f}", f"{megabytes:.0f}"


def finding_row(name, found):
    first = min(found.table, key=lambda row: row.e)
    label = f"{first.jaspar_name} ({first.similarity:.2f})"
    counts = f"{first.tp}/{first.tp + first.fn}", f"{first.fp}/{first.fp + first.tn}"
    e = "untested" if np.isnan(first.e) else f"{first.e:.0e}"
    return name, np.sum(found.table["e"] <= SIGNIFICANT), first.motif, label, *counts, e


def finding_rows(sets):
    for name in ("oct4", "ctcf"):
        yield finding_row(name, discover(*peaks(name), jaspar="vertebrates"))
    for path in sets:
        yield finding_row(path.stem, discover(path, promoters=PROMOTERS, jaspar="fungi"))


def chance_row(name, data, runs):
    """Labels are dealt out anew to real records, so any significant motif is a false one."""
    false = 0
    for seed in range(runs):
        labels = np.random.default_rng(seed).permutation(data.labels)
        _, table = find_and_test(evolve(data, labels=labels), 5, Workers(1), seed=seed)
        false += bool((table["e"] <= SIGNIFICANT).any())
    return name, runs, false


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["speed", "motifs", "chance"])
    parser.add_argument("--runs", type=int, default=40, help="with shuffled labels, for each set")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    if "speed" in arguments.parts:
        rows = (row for name in ("oct4", "ctcf") for row in speed_rows(name))
        print_table(("Set", "Five motifs by", "Seconds", "MB"), rows)
    if "motifs" in arguments.parts:
        header = "Set", "Significant", "Best motif", "Nearest", "Positives", "Negatives", "E"
        print_table(header, finding_rows(YEAST_SETS))
        ours, theirs = (
            np.array(profile.probabilities(UNIFORM.shares))
            for profile in (discover(*peaks("oct4")).spec.motifs[0].profile, Pattern(STREME_FIRST))
        )
        similarity = Library([theirs]).nearest(ours).similarity
        print(f"\nSimilarity of oct4's first motif to STREME's {STREME_FIRST}: {similarity:.2f}")
    if "chance" in arguments.parts:
        genes = DATA / "yeast" / "sets" / "FHL1_RAP1.txt"
        sets = {
            "ctcf": read_dataset(*peaks("ctcf")),
            "FHL1_RAP1 and 300 others": read_dataset(genes, promoters=PROMOTERS, negatives=300),
        }
        rows = (chance_row(name, data, arguments.runs) for name, data in sets.items())
        print_table(("Shuffled labels of", "Runs", "Runs with a significant motif"), rows)


if __name__ == "__main__":
    main()
