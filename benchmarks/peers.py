"""Other scanners, each called in its fastest way, with crmlang's matrices and cut-offs.

Each function sets a peer up and returns the call to time: from DNA strings to all hits with their
scores, on both strands and one thread. The call returns how many hits there were.
"""

from collections.abc import Callable, Sequence

import numpy as np

import crmlang

Scan = Callable[[Sequence[str]], int]


def _matrices(spec: crmlang.Spec) -> list[tuple[np.ndarray, float]]:
    """Bits by base and position, with the cut-off lowered for single precision."""
    return [(np.array(m["weights"]).T, m["threshold"] - 1e-4) for m in spec.compile()["motifs"]]


def lightmotif_scan(spec: crmlang.Spec) -> Scan:
    import lightmotif

    matrices = [
        (lightmotif.ScoringMatrix(dict(zip("ACGT", strand.tolist(), strict=True))), threshold)
        for weights, threshold in _matrices(spec)
        for strand in (weights, weights[::-1, ::-1])
    ]

    def scan(records: Sequence[str]) -> int:
        return sum(
            len(list(lightmotif.scan(matrix, striped, threshold=threshold, block_size=32)))
            for striped in map(lightmotif.stripe, records)
            for matrix, threshold in matrices
        )

    return scan


def moods_scan(spec: crmlang.Spec) -> Scan:
    import MOODS.scan

    pairs = [(w.tolist(), cut) for both, cut in _matrices(spec) for w in (both, both[::-1, ::-1])]
    scanner = MOODS.scan.Scanner(7)
    scanner.set_motifs([weights for weights, _ in pairs], [0.25] * 4, [cut for _, cut in pairs])
    return lambda records: sum(len(hits) for dna in records for hits in scanner.scan(dna))


def memelite_scan(spec: crmlang.Spec) -> Scan:
    """It sets its own cut-offs from p, and finds nothing where no word is that rare."""
    import memelite
    import numba

    numba.set_num_threads(1)
    motifs = {str(index): 2**weights / 4 for index, (weights, _) in enumerate(_matrices(spec))}
    bases = np.frombuffer(b"ACGT", np.uint8)[:, None]

    def scan(records: Sequence[str]) -> int:
        letters = np.frombuffer("".join(records).encode(), np.uint8).reshape(len(records), 1, -1)
        one_hot = (letters == bases).view(np.int8)
        return int(memelite.fimo(motifs, one_hot, return_counts=True).sum())

    return scan


PEERS = {"lightmotif": lightmotif_scan, "MOODS": moods_scan, "memelite": memelite_scan}

# A whole program that only reads a FASTA file and finds the hits: FASTA MATRICES.json
LIGHTMOTIF_PROGRAM = """
import json, sys, lightmotif
matrices = []
for motif in json.load(open(sys.argv[2]))["motifs"]:
    forward = lightmotif.ScoringMatrix(dict(zip("ACGT", map(list, zip(*motif["weights"])))))
    matrices += [(matrix, motif["threshold"]) for matrix in (forward, forward.reverse_complement())]
hits = 0
for record in open(sys.argv[1]).read().split(">")[1:]:
    striped = lightmotif.stripe(record.partition("\\n")[2].replace("\\n", ""))
    for matrix, threshold in matrices:
        hits += len(list(lightmotif.scan(matrix, striped, threshold=threshold, block_size=32)))
print(hits)
"""
