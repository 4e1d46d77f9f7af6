"""The search of Noto and Craven (2006): Train, and Select-Train around it."""

import math
from bisect import insort
from collections.abc import Iterator
from typing import NamedTuple

from attrs import evolve

from crmlang.arrays import Flags, Ints
from crmlang.learn.crm.draft import Draft, Watcher
from crmlang.learn.crm.layout import Places
from crmlang.learn.crm.operators import Operators, chi_squared
from crmlang.learn.crm.settings import Settings


class Queued(NamedTuple):
    """Sorts best first, and equals in order of arrival."""

    loss: float
    arrival: int
    draft: Draft


def train(operators: Operators, space: Settings, watch: Watcher) -> Draft:
    """Best-first beam search from the empty model, in two phases."""
    queue = [Queued(0.0, 0, Draft())]
    seen: set[Draft] = set()
    found: list[Queued] = []
    for repressing in (False, True)[: 1 + bool(space.max_repressors)]:
        while queue:
            parent = queue.pop(0).draft
            for score, child in operators.children(parent, space, repressing):
                if len(queue) == space.beam and -score >= queue[-1].loss:
                    break
                if child not in seen:
                    seen.add(child)
                    for ranking in (queue, found):
                        insort(ranking, Queued(-score, len(seen), child))
                        del ranking[space.beam :]
            if found:
                watch(found[0].draft, -found[0].loss)
        queue = found.copy()
    return found[0].draft if found else operators.best_single()


def select_train(
    places: Places, rows: Ints, labels: Flags, tuning: Flags, space: Settings, watch: Watcher
) -> Draft:
    """Shrinks the model space while the `tuning` records allow it, then trains on all records."""
    parts = [Operators(places, rows[part], labels[part], space) for part in (~tuning, tuning)]
    if all(min(part.sizes) for part in parts):
        space = _select(parts[0], parts[1], space, watch)
    return train(Operators(places, rows, labels, space), space, watch)


def _select(training: Operators, tuning: Operators, space: Settings, watch: Watcher) -> Settings:
    def tried(option: Settings) -> tuple[float, Ints, Settings]:
        counts = tuning.counts(train(training, option, watch))
        return float(tuning.score(counts)), counts, option

    score, counts, _ = tried(space)
    critical = -2 * math.log(space.level)
    while acceptable := [
        trial
        for trial in map(tried, _restrictions(space))
        if trial[0] >= score or chi_squared(trial[1], counts, tuning.sizes) <= critical
    ]:
        score, counts, space = max(acceptable, key=lambda trial: trial[0])
    return space


def _restrictions(space: Settings) -> Iterator[Settings]:
    if space.max_sites > 1:
        yield evolve(space, max_sites=space.max_sites - 1)
    if space.max_motifs > 1:
        yield evolve(space, max_motifs=space.max_motifs - 1)
    yield from (space.lacking(a) for a in ("distance", "order", "strand") if space.allows(a))
    if space.max_repressors:
        yield evolve(space, max_repressors=space.max_repressors - 1)
