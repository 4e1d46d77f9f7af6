"""Says what a block of numbers is: which way it lies, and what kind of numbers it holds."""

import math
from collections.abc import Sequence

from attrs import Factory, define, frozen

from crmlang.diagnostics import NOWHERE, Span, error
from crmlang.model.background import BASES
from crmlang.model.motif import LARGEST_CELL, SUM_TOLERANCE, Columns, Matrix
from crmlang.syntax.nodes import MatrixKind

_BITS_PER_UNIT = (1.0, math.log2(math.e), math.log2(10))
_MEME_BITS_PER_UNIT = 0.01
_POSITIONS_IN_ROWS = (".cb", ".motif", ".motifs", ".pcm", ".pwm")
_BASES_IN_ROWS = (".pfm", ".jaspar")


@frozen
class Heading:
    """What a file says before a matrix. With `letters`, each row is a position."""

    span: Span = NOWHERE
    id: str = ""
    name: str = ""
    letters: str | None = None
    numbered: bool = False
    kind: MatrixKind | None = None
    width: int | None = None
    sites: float | None = None


@define
class Block:
    heading: Heading
    rows: list[list[float]] = Factory(list)
    spans: list[Span] = Factory(list)
    row_letters: str = ""

    def add(self, values: list[float], span: Span, letter: str = "") -> None:
        if self.rows and len(values) != len(self.rows[0]):
            message = f"this row has {len(values)} numbers, but the first has {len(self.rows[0])}"
            raise error("bad-matrix", message, span)
        if any(abs(value) > LARGEST_CELL["counts"] for value in values if value != -math.inf):
            raise error("bad-matrix", "a number in this row is too large", span)
        self.rows.append(values)
        self.spans.append(span)
        self.row_letters += letter


def to_matrices(blocks: Sequence[Block]) -> list[Matrix]:
    layouts = [_rows_are_bases(block) for block in blocks]
    seen = {layout for layout in layouts if layout is not None}
    usual = seen.pop() if len(seen) == 1 else None
    matrices = []
    for block, layout in zip(blocks, layouts, strict=True):
        if layout is None:
            layout = _square_layout(block) if usual is None else usual
        matrices.append(_matrix(block, _columns(block, layout)))
    return matrices


def _rows_are_bases(block: Block) -> bool | None:
    """None for a bare square, which could lie either way."""
    height, length = len(block.rows), len(block.rows[0])
    if block.row_letters:
        if sorted(block.row_letters) != list(BASES) or height != 4:
            raise error("bad-matrix", "a matrix needs one row for each base", block.spans[-1])
        return True
    if height > 4 and [row[0] for row in block.rows] == list(range(1, height + 1)):
        message = "these rows are numbered, but no line such as 'Pos A C G T' names the columns"
        raise error("bad-matrix", message, block.spans[0])
    if length == 4 and (block.heading.letters or height != 4):
        return False
    if height == 4 and not block.heading.letters:
        return None if length == 4 else True
    message = f"{height} rows of {length} numbers are no DNA matrix: one side must be 4"
    raise error("bad-matrix", message, block.spans[0])


def _square_layout(block: Block) -> bool:
    """Positions have like totals; failing that, the file's ending may tell."""
    turned = [list(column) for column in zip(*block.rows, strict=True)]
    even_rows, even_columns = (
        max(map(sum, rows)) - min(map(sum, rows)) <= SUM_TOLERANCE * max(map(sum, rows))
        for rows in (block.rows, turned)
    )
    if even_rows != even_columns or turned == block.rows:
        return even_columns
    path = block.spans[0].path.lower().removesuffix(".gz")
    if path.endswith(_POSITIONS_IN_ROWS + _BASES_IN_ROWS):
        return path.endswith(_BASES_IN_ROWS)
    message = "in this 4 x 4 matrix, rows could be bases or positions"
    hint = "start each row with its base, or put a line 'A C G T' above the rows"
    raise error("ambiguous-matrix", message, block.spans[0], hint)


def _columns(block: Block, rows_are_bases: bool) -> Columns:
    letters = (block.row_letters if rows_are_bases else block.heading.letters) or BASES
    positions = zip(*block.rows, strict=True) if rows_are_bases else block.rows
    order = [letters.index(base) for base in BASES]
    columns = tuple(tuple(position[index] for index in order) for position in positions)
    if block.heading.width not in (None, len(columns)):
        message = f"the matrix has {len(columns)} rows, but declares w= {block.heading.width}"
        raise error("bad-matrix", message, block.spans[-1])
    return columns


def _matrix(block: Block, columns: Columns) -> Matrix:
    declared = block.heading.kind
    cells = [value for column in columns for value in column]
    if declared == "probabilities" and min(cells) < 0:
        raise error("bad-matrix", "probabilities cannot be negative", block.spans[0])
    if declared == "logodds" or min(cells) < 0:
        return _from_logarithms(columns, _MEME_BITS_PER_UNIT if declared else None)
    if not any(cells):
        raise error("bad-matrix", "the matrix holds nothing but zeros", block.spans[0])
    odd = [at for at, row in enumerate(columns) if any(row) and abs(sum(row) - 1) > SUM_TOLERANCE]
    if odd and declared and any(value % 1 for value in cells):
        message = f"these probabilities add up to {sum(columns[odd[0]]):.4g}, not 1"
        raise error("bad-matrix", message, block.spans[odd[0]])
    # Whole numbers that add up to 1 are the counts of a single site, unless declared otherwise.
    counts = odd or not (declared or any(value % 1 for value in cells))
    return Matrix("counts" if counts else "probabilities", columns)


def _from_logarithms(columns: Columns, unit: float | None) -> Matrix:
    """Files do not say their logarithm's base, but only one base gives odds that average 1."""

    def misfit(bits_per_unit: float, total: float) -> float:
        sums = (sum(2 ** min(value * bits_per_unit, 99) for value in row) for row in columns)
        return sum(abs(found / total - 1) for found in sums) / len(columns)

    for bits in () if unit else _BITS_PER_UNIT:
        if misfit(bits, total=1) < SUM_TOLERANCE:  # logarithms of probabilities
            return Matrix(
                "probabilities", tuple(tuple(2 ** (v * bits) for v in c) for c in columns)
            )
    best = min(_BITS_PER_UNIT, key=lambda bits: misfit(bits, total=4))
    unit = unit or (best if misfit(best, total=4) < 0.05 else 1.0)
    most = LARGEST_CELL["logodds"]
    scaled = (tuple(min(max(v * unit, -most), most) for v in c) for c in columns)
    return Matrix("logodds", tuple(scaled))
