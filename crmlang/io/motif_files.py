"""Reads motif files by their content, whatever they are called.

The formats differ in their headers, but all hold blocks of numbers. So one pass collects the
blocks, with the names and declarations before each, and `matrix_blocks` says what a block means.
"""

import re
from collections.abc import Iterable, Iterator

from attrs import evolve, frozen

from crmlang import files, limits
from crmlang.diagnostics import CrmError, Span, error
from crmlang.io.matrix_blocks import Block, Heading, to_matrices
from crmlang.model.motif import Matrix

_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?"
_IS_NUMBER = re.compile(rf"{_NUMBER}|-inf(?:inity)?", re.IGNORECASE).fullmatch
_LETTER_ROW = re.compile(r"([ACGTU])(?:\s*[:|=\[]|[\s,;])\s*\[?(.*?)\]?[\s,;]*", re.IGNORECASE)
_MEME_MATRIX = re.compile(r"(letter-probability|log-odds) matrix", re.IGNORECASE)
_MEME_FILE = re.compile(r"^\s*(letter-probability|log-odds) matrix", re.IGNORECASE | re.MULTILINE)
# TRANSFAC and CIS-BP name a motif in keyed lines.
_KEYED = re.compile(r"(AC|ID|NA|TF Name|Motif)[\s,;]+(\S.*?)[\s,;]*")


@frozen
class MotifEntry:
    """`id` and `name` are empty where the file gives none. `sites` is MEME's `nsites`."""

    id: str
    name: str
    matrix: Matrix
    sites: float | None = None
    line: int = 0


def read_motifs(path: files.PathLike, text: str | None = None) -> list[MotifEntry]:
    """Every motif of a file, in order; repeated ids each count. `text` spares reading it again."""
    text = files.read_text(path) if text is None else text
    lines = (
        (Span(files.label(path), number, source=line), line.replace('"', "").strip())
        for number, line in enumerate(text.split("\n"), 1)
    )
    blocks = list(_meme_blocks(lines) if _MEME_FILE.search(text) else _plain_blocks(lines))
    if not blocks:
        hint = "it should be MEME, JASPAR, pfm, TRANSFAC, HOMER, Cluster-Buster, CIS-BP or HOCOMOCO"
        raise error("no-motifs", "the file holds no motif", Span(files.label(path), 1), hint)
    entries = []
    for block, matrix in zip(blocks, to_matrices(blocks), strict=True):
        if matrix.width > limits.MOTIF_WIDTH:
            message = f"a motif may have at most {limits.MOTIF_WIDTH} positions"
            raise error("too-large", message, block.spans[0])
        head = block.heading
        entries.append(MotifEntry(head.id, head.name, matrix, head.sites, block.spans[0].line))
    return entries


def _fields(line: str) -> list[str]:
    """Commas separate fields only where nothing else does; else they are decimal commas."""
    fields = line.replace(";", " ").split()
    if len(fields) == 1 or any(field.endswith(",") for field in fields):
        return line.replace(",", " ").split()
    return fields


def _numbers(fields: list[str]) -> list[float] | None:
    if fields and all(map(_IS_NUMBER, fields)):
        return [float(field.replace(",", ".")) for field in fields]
    return None


def _bad_row(span: Span) -> CrmError:
    return error(
        "bad-matrix", "this row lacks a number, or holds something other than numbers", span
    )


def _no_matrix(heading: Heading) -> CrmError:
    return error("bad-matrix", f"motif '{heading.id}' has no matrix", heading.span)


def _meme_blocks(lines: Iterable[tuple[Span, str]]) -> Iterator[Block]:
    """Minimal MEME, and the full text of MEME, STREME and DREME."""
    motifs: list[tuple[Heading, list[Block]]] = []
    block = None
    for span, line in lines:
        words = line.split()
        if not words or line.startswith("#"):
            continue
        if block and (values := _numbers(_fields(line))):
            block.add(values, span)
            continue
        if block and _IS_NUMBER(words[0]):
            raise _bad_row(span)
        block = None
        if line.startswith("ALPHABET") and not re.search(r"ACG[TU]\s*$|[DR]NA", line):
            raise error("bad-matrix", "only DNA and RNA motifs can be read", span)
        if words[0] == "MOTIF":
            names = [*re.split(r"\swidth\s*=", line)[0].split()[1:3], "", ""]
            motifs.append((Heading(span, names[0], names[1]), []))
        elif matrix := _MEME_MATRIX.match(line):
            if not motifs:
                motifs.append((Heading(span), []))
            block = Block(_declared(motifs[-1][0], line, matrix[1].lower() == "log-odds"))
            motifs[-1][1].append(block)
    for heading, blocks in motifs:
        if not any(block.rows for block in blocks):
            raise _no_matrix(heading)
        filled = [block for block in blocks if block.rows]
        yield from [block for block in filled if block.heading.kind != "logodds"] or filled


def _declared(heading: Heading, line: str, log_odds: bool) -> Heading:
    facts = dict(re.findall(r"\b(w|nsites)\s*=\s*(\d+(?:\.\d*)?)", line))
    return evolve(
        heading,
        letters="ACGT",
        kind="logodds" if log_odds else "probabilities",
        width=int(float(facts["w"])) if "w" in facts else None,
        sites=float(facts.get("nsites", 0)) or None,
    )


def _plain_blocks(lines: Iterable[tuple[Span, str]]) -> Iterator[Block]:
    """JASPAR, pfm, TRANSFAC, HOMER, Cluster-Buster, CIS-BP and HOCOMOCO."""
    heading, keys = Heading(), dict[str, str]()
    block = None
    for span, line in lines:
        fields = _fields(line)
        if not fields or line.startswith("#"):
            continue
        if row := _row(line, fields, heading):
            if block and row[1] and row[1] in block.row_letters:
                yield block
                block, heading = None, Heading()
            block = block or Block(_named(heading, keys))
            block.add(row[0], span, row[1])
            continue
        if _looks_like_row(fields, expected=bool(block or heading.letters or heading.span.line)):
            raise _bad_row(span)
        if block:
            yield block
            block, heading, keys = None, Heading(), {}
        if line.startswith(">"):
            if heading.span.line:
                raise _no_matrix(heading)
            heading = _header(line, span)
        elif letters := _column_letters(fields):
            heading = evolve(heading, letters=letters, numbered=len(fields) == 5)
        elif keyed := _KEYED.fullmatch(line):
            keys[keyed[1]] = keyed[2]
        elif line.startswith("//"):
            heading, keys = Heading(), {}
        elif len(fields) == 1 and line[0].isalnum():
            keys["title"] = fields[0]
    if block:
        yield block
    elif heading.span.line:
        raise _no_matrix(heading)


def _row(line: str, fields: list[str], heading: Heading) -> tuple[list[float], str] | None:
    """The numbers of a row, and its base if it is labelled with one."""
    if (labelled := _LETTER_ROW.fullmatch(line)) and (values := _numbers(_fields(labelled[2]))):
        return values, labelled[1].upper().replace("U", "T")
    if heading.letters and len(fields) > 4:
        # Under a line of column letters, rows are numbered and may end in a consensus letter.
        fields = fields[:-1] if fields[-1].isalpha() and len(fields[-1]) == 1 else fields
        fields = fields[1:] if len(fields) == 5 and _IS_NUMBER(fields[0]) else fields
    elif heading.numbered:
        return None
    values = _numbers(fields)
    return (values, "") if values else None


def _looks_like_row(fields: list[str], expected: bool) -> bool:
    """Whether a line that is no row was meant as one."""
    if not expected and re.fullmatch("[A-Z]{2}", fields[0]):
        return False  # a TRANSFAC line
    numbers = sum(map(bool, map(_IS_NUMBER, fields)))
    labelled = fields[0].rstrip(":[") in tuple("ACGT") or bool(_IS_NUMBER(fields[0]))
    return numbers > max(len(fields) / 2, 2) or (expected and labelled and numbers > 1)


def _column_letters(fields: list[str]) -> str | None:
    letters = "".join(fields[-4:]).upper().replace("U", "T")
    return letters if len(fields) in (4, 5) and sorted(letters) == list("ACGT") else None


def _header(line: str, span: Span) -> Heading:
    tabbed = line[1:].strip().split("\t")
    if len(tabbed) > 2 and _IS_NUMBER(tabbed[2].strip()):  # HOMER: the third is a threshold
        return Heading(span, tabbed[0].strip(), tabbed[1].strip(), letters="ACGT")
    words = [*line[1:].rstrip(",;").split(), "", ""]
    return Heading(span, words[0], words[1])


def _named(heading: Heading, keys: dict[str, str]) -> Heading:
    if heading.id:
        return heading
    ids = [keys[key] for key in ("AC", "Motif", "ID") if key in keys] or [keys.get("title", "")]
    names = [*ids[1:], keys.get("TF Name") or keys.get("NA", "")]
    return evolve(heading, id=ids[0], name=names[0])
