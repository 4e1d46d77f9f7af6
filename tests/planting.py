"""Made-up classes for the learners' tests."""

import numpy as np

from crmlang.io.sequences import reverse_complement


def random_records(count, length, seed):
    rows = np.random.default_rng(seed).choice(list("ACGT"), (count, length))
    return ["".join(row) for row in rows]


def mirrored(dna):
    return reverse_complement(dna.encode()).decode()


def planted(records, word, seed, share=1.0):
    """The word, on either strand, in that share of the records. N leaves a base as it is."""
    random, result = np.random.default_rng(seed), []
    for dna in records:
        if random.random() < share:
            at, site = random.integers(len(dna) - len(word)), random.choice([word, mirrored(word)])
            filled = "".join(
                old if new == "N" else new for new, old in zip(site, dna[at:], strict=False)
            )
            dna = dna[:at] + filled + dna[at + len(word) :]
        result.append(dna)
    return result


def fasta(records, prefix):
    return "".join(f">{prefix}{number}\n{dna}\n" for number, dna in enumerate(records))
