"""The speed and memory of block HMMs, beside hmmlearn and Cluster-Buster (`cbust`, if on PATH).

hmmlearn's forward pass is timed on the first 200 kb of the genome and scaled up, as its time is
proportional to length. `--small` only tries the script out.
"""

import argparse
import gzip
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

import crmlang
from benchmarks.common import (
    CRMLANG,
    DATA,
    best_time,
    print_table,
    random_dna,
    run_process,
    write_fasta,
)
from crmlang.api.fitting import fit

MOTIFS = ("MA0500.1", "MA0052.1", "MA0083.1", "MA0090.1", "MA0079.1")  # of the muscle factors
DEFINITIONS = [f'motif m{index} = jaspar "{key}"' for index, key in enumerate(MOTIFS)]
SITES = [f"block s{index} = pssm m{index}" for index in range(len(MOTIFS))]


def cluster_spec():
    edges = [f"bg -> s{index}\ns{index} -> bg" for index in range(len(MOTIFS))]
    body = ["block bg = loop 1 stay 0.998", *SITES, "start -> bg", *edges]
    return "\n".join([*DEFINITIONS, "hmm cluster {", *body, "}\n"])


def connected_spec():
    """25 blocks that all lead to each other, and come to about 200 states."""
    kinds = ("loop {}", "linear {}", "jump {} last 1")
    blocks = [f"block b{i} = {kinds[i % 3].format(2 + i % 5)}" for i in range(25 - len(SITES))]
    names = [line.split()[1] for line in blocks + SITES]
    edges = [f"{source} -> {target}" for source in ("start", *names) for target in names]
    return "\n".join([*DEFINITIONS, "hmm connected {", *blocks, *SITES, *edges, "}\n"])


def as_hmmlearn(model, **options):
    """The model that `compile` exports, with silent states multiplied out.

    hmmlearn has no end state, so for a model with one, a fifth symbol ends each record.
    """
    from hmmlearn.hmm import CategoricalHMM

    states = [{"name": "start"}, *model["states"], {"name": "end", "emit": [0, 0, 0, 0, 1]}]
    index = {state["name"]: place for place, state in enumerate(states)}
    moves = np.zeros((len(states), len(states)))
    for move in model["transitions"]:
        if move["to"] != "end" or not model["open_ended"]:
            moves[index[move["from"]], index[move["to"]]] = move["probability"]
    moves[-1, -1] = 1
    for silent in (index[state["name"]] for state in model["states"] if state["silent"]):
        moves += np.outer(moves[:, silent], moves[silent])
    kept = [index[state["name"]] for state in states if state.get("emit")]
    peer = CategoricalHMM(
        len(kept), n_features=5, implementation="scaling", init_params="", **options
    )
    peer.startprob_, peer.transmat_ = moves[0, kept], moves[np.ix_(kept, kept)]
    peer.emissionprob_ = np.array([[*states[place]["emit"], 0][:5] for place in kept])
    return peer


def symbols(dna, ended=True):
    return np.array(["ACGT$".index(base) for base in dna.upper() + "$" * ended])[:, None]


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def training_row(count):
    spec, records = (
        crmlang.loads(connected_spec()),
        [random_dna(1000, seed) for seed in range(count)],
    )
    few, many = (
        best_time(lambda rounds=rounds: fit(spec, records, rounds=rounds, tolerance=0, threads=1))
        for rounds in (1, 21)
    )
    peer = as_hmmlearn(spec.compile()["models"][0], n_iter=1)
    theirs = seconds(lambda: peer.fit(symbols("".join(records), False), [1000] * count))
    case = f"One Baum-Welch round, 25 blocks ({peer.n_components - 1} states), {count} x 1 kb"
    return row(case, (many - few) / 20, "hmmlearn", theirs, 500)


def row(case, ours, peer, theirs, target):
    if theirs is None:
        return case, f"{ours:.4f} s", f"{peer}: not installed", "", f"{target}x"
    return case, f"{ours:.4f} s", f"{peer}: {theirs:.2f} s", f"{theirs / ours:,.1f}x", f"{target}x"


def genome_rows(folder, small):
    text = gzip.decompress((DATA / "yeast" / "genome.fa.gz").read_bytes()).decode()
    genome, path = folder / "genome.fa", folder / "cluster.crm"
    genome.write_text(text[: 300_000 if small else None])
    spec = crmlang.load(path)
    dna = "".join(line for line in genome.read_text().splitlines() if not line.startswith(">"))
    peer, part = as_hmmlearn(spec.compile()["models"][0]), symbols(dna[:200_000], False)
    theirs = seconds(lambda: peer.score(part)) * len(dna) / len(part)
    ours = run_process(*CRMLANG, "score", path, genome, repeats=3).seconds
    yield row("`crmlang score`, whole process, yeast", ours, "hmmlearn forward", theirs, 50)

    theirs = None
    if shutil.which("cbust"):
        matrices = folder / "matrices.txt"
        rows = {m.name: [" ".join(map(str, row)) for row in m.profile.rows] for m in spec.motifs}
        matrices.write_text("".join("\n".join([f">{name}", *rows[name], ""]) for name in rows))
        theirs = run_process("cbust", matrices, genome, repeats=2).seconds
    for case, ours in (
        (
            "`crmlang scan`",
            run_process(*CRMLANG, "scan", path, genome, "--threads", 1, repeats=3)[0],
        ),
        ("`Spec.scan`", best_time(lambda: spec.scan(genome, threads=1))),
    ):
        yield row(
            f"Posterior decoding, one thread, yeast: {case}", ours, "Cluster-Buster", theirs, 5
        )


def memory_rows(folder, length):
    record = write_fasta(folder / "long.fa", [("long", random_dna(length))])
    for options in [], ["--viterbi"], ["--format", "bedgraph"]:
        used = run_process(*CRMLANG, "scan", folder / "cluster.crm", record, *options)
        case = f"`{' '.join(['crmlang scan', *options])}`, one record of {length / 1e6:g} Mb"
        yield case, f"{used.seconds:.1f} s", f"{used.megabytes:.0f} MB", "1,000 MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--small", action="store_true")
    small = parser.parse_args().small
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cluster.crm").write_text(cluster_spec())
        rows = [training_row(4 if small else 120), *genome_rows(folder, small)]
        print_table(("Case", "crmlang", "Peer", "Ratio", "Target"), rows)
        memory = memory_rows(folder, 1_000_000 if small else 250_000_000)
        print_table(("Case", "Time", "Peak memory", "Target"), memory)


if __name__ == "__main__":
    main()
