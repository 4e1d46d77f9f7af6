"""Resolves a spec's background."""

from collections.abc import Sequence

from crmlang import limits
from crmlang.diagnostics import Span, error
from crmlang.model.background import UNIFORM, Background, Shares, contexts
from crmlang.model.motif import SUM_TOLERANCE
from crmlang.resolve.includes import named_file
from crmlang.resolve.problems import Problems
from crmlang.syntax import nodes

_SMALLEST_SHARE = 1e-12


def resolve_background(
    lines: Sequence[nodes.InlineBackground | nodes.BackgroundFile], problems: Problems
) -> Background:
    found: dict[Background, Span] = {}
    for line in lines:
        with problems.gathering(line.span):
            found.setdefault(_background(line), line.span)
    if len(found) > 1:
        first, second, *_ = found.values()
        message = f"this background differs from the one at {first}"
        problems.error("duplicate", message, second, "a spec and the files that it uses share one")
    return next(iter(found), UNIFORM)


def check_sum(values: Shares, span: Span) -> None:
    if abs(sum(values) - 1) > SUM_TOLERANCE:
        raise error("bad-sum", f"these probabilities add up to {sum(values):.4g}, not 1", span)


def _background(line: nodes.InlineBackground | nodes.BackgroundFile) -> Background:
    if isinstance(line, nodes.BackgroundFile):
        from crmlang.io.background_files import read_background

        return read_background(named_file(line.path, line))
    _check_shares(line.shares, line.span)
    chain: dict[str, Shares] = {}
    for row in line.rows or ():
        if not 0 < len(row.context) <= limits.MARKOV_ORDER or row.context in chain:
            message = (
                f"each row starts with a context of its own, of 1 to {limits.MARKOV_ORDER} bases"
            )
            raise error("bad-background", message, row.span, "write rows like 'AC 0.3 0.2 0.2 0.3'")
        _check_shares(row.values, row.span)
        chain[row.context] = row.values
    needed = [word for length in sorted({len(word) for word in chain}) for word in contexts(length)]
    for context in needed:
        if context not in chain:
            raise error("bad-background", f"the chain has no row for '{context}'", line.span)
    return Background(line.shares, tuple((context, chain[context]) for context in needed))


def _check_shares(shares: Shares, span: Span) -> None:
    if min(shares) < _SMALLEST_SHARE:
        raise error("bad-background", "every base needs a share above 0", span)
    check_sum(shares, span)
