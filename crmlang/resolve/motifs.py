"""Resolves motif definitions: fetches their numbers and checks their cut-offs."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from attrs import evolve

from crmlang import limits
from crmlang.diagnostics import Span, error, remarks, suggest
from crmlang.model.background import Background
from crmlang.model.motif import IUPAC, LARGEST_CELL, SCORE_TOLERANCE, Matrix, Motif, Pattern
from crmlang.model.naming import unique_names
from crmlang.resolve.backgrounds import check_sum
from crmlang.resolve.includes import named_file
from crmlang.resolve.problems import Problems
from crmlang.syntax import nodes
from crmlang.wording import listed

if TYPE_CHECKING:
    from crmlang.io.motif_files import MotifEntry

_ASSUMED_SITES = 20  # behind probabilities that do not say, as in the MEME suite


class MotifResolver:
    def __init__(self, background: Background, problems: Problems) -> None:
        self._background, self._problems = background, problems
        self._files: dict[str, tuple[list[MotifEntry], list[str]]] = {}

    def resolve(self, line: nodes.MotifDefinition) -> Motif:
        sites, origin = None, ""
        match line.source:
            case nodes.Iupac(letters):
                profile: Pattern | Matrix = _pattern(letters)
            case nodes.Inline() as inline:
                profile = _inline_matrix(inline)
            case nodes.Jaspar(key):
                entry = self._from_jaspar(key, line)
                profile, origin = entry.matrix, f"JASPAR {entry.id} {entry.name}"
            case nodes.MotifFile(path, key):
                entry = self._from_file(path, key, line)
                profile, sites = entry.matrix, entry.sites
                origin = f"{os.path.basename(path)} {entry.id}".strip()
        if not 0 < profile.width <= limits.MOTIF_WIDTH:
            message = f"a motif has 1 to {limits.MOTIF_WIDTH} positions, not {profile.width}"
            raise error("bad-motif", message, line.span)
        if line.pseudocount is not None:
            profile = _with_pseudocount(profile, line.pseudocount, sites, line.span)
        if line.reverse:
            profile, origin = profile.reverse_complement(), origin and f"{origin}, reversed"
        motif = Motif(line.name, profile, line.cutoff, origin, line.span)
        with self._problems.gathering(line.span):
            _check_cutoff(motif, self._background)
        return motif

    def _from_jaspar(self, key: str, line: nodes.Line) -> "MotifEntry":
        from crmlang.io import jaspar

        found = jaspar.find(key)
        if not found:
            versions = [entry.id for entry in jaspar.find(key.partition(".")[0])]
            hint = suggest(key, versions or jaspar.names(), 'ids look like "MA0035.4"')
            raise error("unknown-id", f"JASPAR has no matrix '{key}'", nodes.span_of(key), hint)
        entry = _only(found, f"'{key}' names several JASPAR matrices", nodes.span_of(key))
        if entry.id != key.upper():
            message = f"'{key}' is {entry.id} today, but may change with JASPAR's next release"
            self._problems.warn("unpinned-motif", message, line, f'write "{entry.id}"')
        return entry

    def _from_file(self, path: str, key: str | None, line: nodes.Line) -> "MotifEntry":
        from crmlang.io.motif_files import read_motifs

        file = named_file(path, line)
        if file not in self._files:
            entries = read_motifs(file)
            self._files[file] = entries, distinct_names(entries, file)
        entries, names = self._files[file]
        if key is None:
            return _only(entries, f"{path} holds several motifs", nodes.span_of(path))
        found = (
            [entry for entry in entries if entry.id == key]
            or [entry for entry, name in zip(entries, names, strict=True) if name == key]
            or [entry for entry in entries if entry.name.casefold() == key.casefold()]
        )
        if not found:
            known = [word for entry in entries for word in (entry.id, entry.name)]
            hint = suggest(key, known, f"its ids start with {', '.join(names[:5])}")
            raise error("unknown-id", f"{path} has no motif '{key}'", nodes.span_of(key), hint)
        return _only(found, f"'{key}' names several motifs of {path}", nodes.span_of(key))


def distinct_names(entries: Sequence["MotifEntry"], path: str) -> list[str]:
    """Each motif's id, or else the file's name. Repeats become `id_2`, `id_3` and so on."""
    stem = os.path.splitext(os.path.basename(path).removesuffix(".gz"))[0]
    return unique_names([entry.id or stem for entry in entries])


def motifs_of_file(
    entries: Sequence["MotifEntry"], path: str, p: float, background: Background
) -> tuple[Motif, ...]:
    """Each motif with `p` as its cut-off, or its best word where none is that rare."""
    motifs = []
    for entry, name in zip(entries, distinct_names(entries, path), strict=True):
        if entry.id and name != entry.id:
            remarks.warning(f"{path}:{entry.line}: id '{entry.id}' repeats; this is now '{name}'")
        motif = Motif(name, entry.matrix, origin=entry.name, span=Span(path, entry.line))
        motifs.append(with_p(motif, p, background))
    return tuple(motifs)


def with_p(motif: Motif, p: float, background: Background) -> Motif:
    if not 0 < p <= 1:
        raise error("bad-cutoff", f"p must be above 0 and at most 1, not {p}")
    return evolve(motif, cutoff=nodes.Cutoff("p", max(p, motif.best_p(background.composition))))


def with_default_p(motifs: Iterable[Motif], p: float, background: Background) -> tuple[Motif, ...]:
    """`p` becomes the cut-off of each matrix that has none written."""
    return tuple(
        with_p(motif, p, background)
        if motif.cutoff is None and isinstance(motif.profile, Matrix)
        else motif
        for motif in motifs
    )


def _only(found: Sequence["MotifEntry"], problem: str, span: Span) -> "MotifEntry":
    if len(found) == 1:
        return found[0]
    names = distinct_names(found, "motif")
    choices = [f'"{name}" {entry.name}'.strip() for name, entry in zip(names, found, strict=True)]
    raise error("ambiguous-motif", problem, span, f"pick one by id: {listed(choices, 12)}")


def _pattern(text: str) -> Pattern:
    letters = text.upper().replace("U", "T")
    for letter in letters:
        if letter not in IUPAC:
            message, hint = f"'{letter}' is no IUPAC code", f"the codes are {' '.join(IUPAC)}"
            raise error("bad-motif", message, nodes.span_of(text), hint)
    return Pattern(letters)


def _inline_matrix(inline: nodes.Inline) -> Matrix:
    for row in inline.rows:
        if row.context:
            raise error("bad-row", "a row is one position: four numbers and no letter", row.span)
        if max(map(abs, row.values)) > LARGEST_CELL[inline.kind]:
            hint = "for counts, write 'counts'" if inline.kind == "probabilities" else ""
            raise error("bad-row", f"a number here is too large for {inline.kind}", row.span, hint)
        if inline.kind != "logodds" and min(row.values) < 0:
            hint = "for scores in bits, write 'logodds'"
            raise error("bad-row", f"{inline.kind} cannot be negative", row.span, hint)
        if inline.kind == "probabilities" and any(row.values):
            check_sum(row.values, row.span)
    return Matrix(inline.kind, tuple(row.values for row in inline.rows))


def _with_pseudocount(
    profile: Pattern | Matrix, pseudocount: float, sites: float | None, span: Span
) -> Matrix:
    if isinstance(profile, Pattern) or profile.kind == "logodds":
        raise error("bad-motif", "only counts and probabilities take a pseudocount", span)
    if not 0 <= pseudocount <= LARGEST_CELL["counts"]:
        raise error("bad-motif", "a pseudocount is a count: 0 or more", span)
    scale = 1 if profile.kind == "counts" else sites or _ASSUMED_SITES
    counts = tuple(tuple(value * scale for value in row) for row in profile.rows)
    return Matrix("counts", counts, pseudocount)


def _check_cutoff(motif: Motif, background: Background) -> None:
    if motif.cutoff is None:
        return
    measure, value, span = motif.cutoff.measure, motif.cutoff.value, motif.cutoff.span
    if measure == "mismatches":
        if isinstance(motif.profile, Matrix):
            hint = "a matrix takes 'p', 'score' or 'relative'"
            raise error("bad-cutoff", "only an IUPAC motif counts mismatches", span, hint)
        if value % 1 or not 0 <= value < motif.width:
            message = f"mismatches must be a whole number from 0 to {motif.width - 1}"
            raise error("bad-cutoff", message, span)
    elif measure == "relative" and not 0 <= value <= 1:
        hint = "the best word has 'relative >= 1'"
        raise error("bad-cutoff", "'relative' is a share from 0 to 1", span, hint)
    elif measure == "p" and value > 1:
        raise error("bad-cutoff", "p is a probability: at most 1", span)
    elif measure == "p" and value * (1 + 1e-9) < (p := motif.best_p(background.composition)):
        message = f"no word of '{motif.name}' is that rare: the best has p = {p:.3g}"
        hint = f"write 'p <= {p * 1.005:.3g}', or leave 'where' out to take the best word"
        raise error("unreachable-cutoff", message, span, hint)
    elif measure == "score" and value > (bits := motif.best_score(background)) + SCORE_TOLERANCE:
        message = f"no word of '{motif.name}' scores that much: the best has {bits:.2f} bits"
        raise error("unreachable-cutoff", message, span, f"write at most {bits - 0.005:.2f}")
