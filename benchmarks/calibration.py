"""Are p- and E-values right? Scans fresh background, and counts what reaches each level."""

import argparse

import numpy as np

import crmlang
from benchmarks.common import print_table
from crmlang.io.table import Table

P_LEVELS = (1e-2, 1e-3, 1e-4)
E_LEVELS = (1000, 100, 10)
MOTIFS = """
motif A = jaspar "MA0351.2" where p <= 1e-3
motif B = jaspar "MA0390.2" where p <= 1e-3
motif R = iupac "AGGGG"
"""
AT_RICH = "background A 0.31 C 0.19 G 0.19 T 0.31\n"
CHAIN = """background A 0.29 C 0.21 G 0.21 T 0.29 {
  A 0.33 0.17 0.24 0.26
  C 0.35 0.26 0.05 0.34
  G 0.29 0.21 0.26 0.24
  T 0.22 0.2 0.25 0.33
}
"""
PAIR = "site a = A\nsite b = B\n"
NEAR_TSS = "a before b\nmodule within 150bp of tss\nspan <= 100bp"
CASES = {
    "a pair within 50 bp": (AT_RICH, PAIR + "a within 50bp of b"),
    "the same, in a Markov chain": (CHAIN, PAIR + "a within 50bp of b"),
    "a pair near the TSS, in order": (AT_RICH, PAIR + NEAR_TSS),
    "a pair with a repressor, no bound": (AT_RICH, PAIR + "not upstream: R\neither orientation"),
    "4 of two motifs in 200 bp": (AT_RICH, "site g = 4 of A | B\nspan <= 200bp"),
}  # fmt: skip


def background_records(spec: crmlang.Spec, lengths: np.ndarray, seed: int) -> list[str]:
    """Drawn here, so that the check shares no code with what it checks."""
    random, chances = np.random.default_rng(seed), spec.background.conditionals()
    rows = [chances[base if spec.background.order else ""] for base in "ACGT"]
    ladders = np.cumsum([*rows, chances[""]], axis=1)[:, :3].T.astype(np.float32)
    columns, base = [], np.full(len(lengths), 4)
    for _ in range(lengths.max()):
        lots = random.random(len(lengths), np.float32)
        base = sum((lots >= ladder[base]).view(np.uint8) for ladder in ladders)
        columns.append(base)
    letters = np.frombuffer(b"ACGT", np.uint8)[np.array(columns).T]
    return [row[:length].tobytes().decode() for row, length in zip(letters, lengths, strict=True)]


def scan(spec: crmlang.Spec, records: object, seed: int = 0) -> Table:
    return spec.scan(records, significance=True, seed=seed)


def counts(spec: crmlang.Spec, records: int) -> list[str]:
    lengths = np.random.default_rng(1).integers(300, 601, records)
    table = scan(spec, background_records(spec, lengths, seed=2))
    by_p = [len(set(table["sequence"][table["p"] <= level])) for level in P_LEVELS]
    by_e = [np.count_nonzero(table["e"] <= level) for level in E_LEVELS]
    return [f"{count:,}" for count in by_p + by_e]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=200_000)
    records = parser.parse_args().records
    specs = {
        name: crmlang.loads(f"{background}{MOTIFS}crm m {{\n{lines}\n}}\n")
        for name, (background, lines) in CASES.items()
    }
    header = ["Module", *(f"p <= {p:g}" for p in P_LEVELS), *(f"E <= {e:,}" for e in E_LEVELS)]
    ideal = [
        "*if exact*",
        *(f"{p * records:,.0f}" for p in P_LEVELS),
        *(f"{e:,}" for e in E_LEVELS),
    ]
    print_table(header, [ideal, *([name, *counts(spec, records)] for name, spec in specs.items())])


if __name__ == "__main__":
    main()
