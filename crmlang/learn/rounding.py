"""Numbers short enough to read. Learners round first, so they judge what they will write."""

from collections.abc import Sequence

from attrs import evolve

from crmlang.model.background import Shares
from crmlang.model.motif import Matrix, Motif

DECIMALS = {"counts": 2, "probabilities": 3, "logodds": 3}


def rounded_shares(shares: Sequence[float], decimals: int = 3) -> Shares:
    """What was possible stays possible."""
    return tuple(max(round(share, decimals), 10**-decimals) if share else 0.0 for share in shares)


def rounded_matrix(matrix: Matrix) -> Matrix:
    decimals = DECIMALS[matrix.kind]
    if matrix.kind == "logodds":
        rows = [tuple(round(bits, decimals) for bits in row) for row in matrix.rows]
    else:
        rows = [rounded_shares(row, decimals) for row in matrix.rows]
    return evolve(matrix, rows=tuple(rows))


def rounded_motif(motif: Motif) -> Motif:
    """A motif with a cut-off stays as it is, since other numbers might not reach that."""
    if motif.cutoff or not isinstance(motif.profile, Matrix):
        return motif
    return evolve(motif, profile=rounded_matrix(motif.profile))
