"""The default search: a beam that moves to the drafts whose evidence most exceeds their price."""

from collections.abc import Iterable

import numpy as np

from crmlang.learn.crm.draft import Draft, Watcher
from crmlang.learn.crm.moves import Moves
from crmlang.learn.crm.places import Scan
from crmlang.learn.crm.prices import Prices
from crmlang.learn.crm.settings import Settings
from crmlang.learn.crm.shortlist import shortlist
from crmlang.learn.crm.trials import Trials

_MOST_ROUNDS = 40
_RARE_SHARE, _ENOUGH_USES = 0.15, 10


def search(scan: Scan, trials: Trials, space: Settings, start: Draft, watch: Watcher) -> Draft:
    """From `start`, or from the best seeds if that has no sites."""
    prices = Prices(len(scan.motifs), int(trials.labels.sum()), space.penalty)
    moves = Moves(scan, trials, shortlist(scan, trials), space)
    seen: set[Draft] = set()

    def tried(drafts: Iterable[Draft]) -> list[tuple[float, Draft]]:
        new = [d for d in dict.fromkeys(d.canonical() for d in drafts) if d not in seen]
        seen.update(new)
        return trials.ranked([draft for draft in new if moves.permits(draft, start)], prices)

    if start.sites:
        waiting = tried([start, start._replace(levels=_of_repressors(start))])
    else:
        waiting = tried([*moves.seeds(), *moves.probes()])
    best = max(waiting, key=_worth)
    for _ in range(_MOST_ROUNDS):
        watch(best[1], best[0])
        trials.focus_on(best[1])
        waiting.sort(key=_worth, reverse=True)
        beam, waiting = waiting[: space.beam], waiting[space.beam :]
        waiting += tried(child for _, parent in beam for child in moves.neighbours(parent))
        leader = max([best, *waiting], key=_worth)
        if leader is best:
            break
        best = leader
    return _without_rare_choices(best[1], trials)


def _without_rare_choices(draft: Draft, trials: Trials) -> Draft:
    """An alternative that few positives use has only rescued them by luck."""
    hits = trials.best_matches(draft, np.flatnonzero(trials.labels)).hits
    least = min(_RARE_SHARE * len(hits), _ENOUGH_USES)
    for index, site in enumerate(draft.sites):
        own, hits = trials.places.motif[hits[:, : site.copies]], hits[:, site.copies :]
        common = [motif for motif in site.motifs if (own == motif).any(axis=1).sum() >= least]
        draft = draft.with_site(index, site._replace(motifs=tuple(common) or site.motifs))
    return draft.tidied()


def _of_repressors(draft: Draft) -> tuple[tuple[int, int], ...]:
    """Without the cut-offs of its sites, a draft leans on the summed score alone."""
    repressors = {rule.repressor for rule in draft.rules if rule.represses}
    return tuple(item for item in draft.levels if item[0] in repressors)


def _worth(entry: tuple[float, Draft]) -> float:
    return entry[0]
