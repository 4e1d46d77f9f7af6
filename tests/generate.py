"""Random DNA and random specs, as text."""

import re
from itertools import product


def random_dna(rng, length, letters="ACGT"):
    return "".join(rng.choices(letters, k=length))


def random_shares(rng):
    weights = [rng.uniform(0.3, 1) for _ in range(4)]
    return [weight / sum(weights) for weight in weights]


def random_background(rng, order):
    shares = " ".join(f"{b} {share}" for b, share in zip("ACGT", random_shares(rng), strict=True))
    rows = [
        f"{''.join(context)} {' '.join(map(str, random_shares(rng)))}\n"
        for length in range(1, order + 1)
        for context in product("ACGT", repeat=length)
    ]
    return f"background {shares}" + (f" {{\n{''.join(rows)}}}\n" if order else "\n")


def random_matrix(rng, name, width, cutoff, pseudocount=0.25):
    rows = []
    for _ in range(width):
        counts = [rng.choice([0, 1, 2, 5]) for _ in range(4)]
        counts[rng.randrange(4)] += rng.choice([3, 20])
        rows.append(" ".join(map(str, counts)) + "\n")
    return f"motif {name} = counts pseudocount {pseudocount} {cutoff} {{\n{''.join(rows)}}}\n"


def random_rule(rng, sites, motifs):
    operands = [*sites, *sites, *sites, "module", "tss"]
    x, y = rng.sample(operands, 2)
    low = rng.randint(-4, 6)
    repressors = " | ".join(rng.sample(motifs, rng.randint(1, 2)))
    side = rng.choice(["upstream", "downstream"])
    return rng.choice(
        [
            f"{x} within {rng.randint(0, 15)}bp of {y}",
            f"{x} before {y}",
            f"{x} before {y} by {low}..{low + rng.randint(0, 12)}bp",
            f"{x} same strand as {y}",
            f"{x} opposite strand to {y}",
            f"span <= {rng.randint(8, 40)}bp",
            f"span <= {rng.randint(15, 30)}bp",
            f"score >= {rng.randint(4, 30)}",
            f"not {side}: {repressors}",
            f"not {side} within {rng.randint(0, 8)}bp: {repressors}",
            f"not between {x} and {y}: {repressors}",
            "either orientation",
        ]
    )


def random_module(rng):
    """A spec of short, frequent motifs. It may well have errors."""
    motifs = ["P", "Q", "M", "N"]
    text = random_background(rng, 0)
    text += f'motif P = iupac "{random_dna(rng, 2)}{rng.choice("ACGTRW")}"\n'
    text += f'motif Q = iupac "{random_dna(rng, 4)}" where mismatches <= 1\n'
    text += random_matrix(rng, "M", rng.randint(2, 3), "where relative >= 0.85")
    text += random_matrix(rng, "N", rng.randint(4, 5), "where relative >= 0.75")
    sites = list("abcd"[: rng.choice([1, 2, 2, 2, 3, 3, 4])])
    text += "crm m {\n"
    for site in sites:
        copies = rng.choice(["", "", "", "", "2 of", "3 of", "3 of", "4 of"])
        strand = rng.choice(["", "", "", "strand +", "strand -"])
        text += (
            f"site {site} = {copies} {' | '.join(rng.sample(motifs, rng.randint(1, 2)))} {strand}\n"
        )
    rules = [random_rule(rng, sites, motifs) for _ in range(rng.randint(0, 4))]
    return text + "".join(f"{rule}\n" for rule in rules) + "}\n"


def mutated(rng, text):
    """The text with a few pieces dropped, repeated or replaced by awkward ones."""
    awkward = [*'{}"\n#0|>é \t,\\', "-1", "1e999", "1e-999", "9" * 30, "..", "nan"]
    pieces = re.findall(r"\s+|[\w.]+|\S", text)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(pieces))
        pieces[at] = rng.choice(["", rng.choice(pieces), rng.choice(awkward), rng.choice(awkward)])
    return "".join(pieces[: rng.choice([None, None, None, rng.randrange(len(pieces))])])
