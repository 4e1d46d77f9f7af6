"""Writes motifs in the MEME suite's minimal format."""

from collections.abc import Mapping, Sequence

from crmlang.model.background import BASES, Background
from crmlang.model.motif import Motif


def meme_text(
    motifs: Sequence[Motif], background: Background, facts: Mapping[str, tuple[int, float]]
) -> str:
    """`facts` has each motif's number of sites and its E-value, which may be NaN."""
    composition = background.composition
    shares = " ".join(f"{base} {share:.3f}" for base, share in zip(BASES, composition, strict=True))
    parts = ["MEME version 4", "ALPHABET= ACGT", "strands: + -"]
    parts.append(f"Background letter frequencies\n{shares}")
    for motif in motifs:
        sites, e = facts[motif.name]
        sizes = f"alength= 4 w= {motif.width} nsites= {sites}" + (f" E= {e:.1e}" if e >= 0 else "")
        rows = (
            " ".join(f"{p:.6f}" for p in row) for row in motif.profile.probabilities(composition)
        )
        parts.append(
            "\n".join((f"MOTIF {motif.name}", f"letter-probability matrix: {sizes}", *rows))
        )
    return "\n\n".join(parts) + "\n"
