"""The default search: a beam that moves to the drafts whose evidence most exceeds their price."""

from collections.abc import Iterable

from crmlang.arrays import Flags, Ints
from crmlang.learn.crm.draft import Draft
from crmlang.learn.crm.moves import Moves
from crmlang.learn.crm.paper import Watcher
from crmlang.learn.crm.places import Scan
from crmlang.learn.crm.prices import Prices
from crmlang.learn.crm.settings import Settings
from crmlang.learn.crm.shortlist import shortlist
from crmlang.learn.crm.trials import Trials

_MOST_ROUNDS = 40
PATIENCE = 1  # rounds without a better draft


def search(
    scan: Scan, rows: Ints, labels: Flags, space: Settings, start: Draft, seed: int, watch: Watcher
) -> Draft:
    """From `start`, or from the best seeds if that has no sites."""
    trials = Trials(
        scan.places, rows, labels, Prices(len(scan.motifs), int(labels.sum()), space.penalty), seed
    )
    moves = Moves(scan, trials, shortlist(scan, trials), space)
    seen: set[Draft] = set()

    def tried(drafts: Iterable[Draft]) -> list[tuple[float, Draft]]:
        new = [d for d in dict.fromkeys(d.canonical() for d in drafts) if d not in seen]
        seen.update(new)
        return trials.ranked([draft for draft in new if moves.permits(draft, start)])

    if start.sites:
        waiting = tried([start, start._replace(levels=_of_repressors(start))])
    else:
        waiting = tried([*moves.seeds(), *moves.probes()])
    best, idle = max(waiting, key=_worth), 0
    for _ in range(_MOST_ROUNDS):
        watch(best[1], best[0])
        trials.focus_on(best[1])
        waiting.sort(key=_worth, reverse=True)
        beam, waiting = waiting[: space.beam], waiting[space.beam :]
        waiting += tried(child for _, parent in beam for child in moves.neighbours(parent))
        leader = max([best, *waiting], key=_worth)
        best, idle = leader, idle + 1 if leader is best else 0
        if idle >= PATIENCE or not waiting:
            break
    return best[1]


def _of_repressors(draft: Draft) -> tuple[tuple[int, int], ...]:
    """Without the cut-offs of its sites, a draft leans on the summed score alone."""
    repressors = {rule.repressor for rule in draft.rules if rule.represses}
    return tuple(item for item in draft.levels if item[0] in repressors)


def _worth(entry: tuple[float, Draft]) -> float:
    return entry[0]
