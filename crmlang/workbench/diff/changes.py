"""What a comparison finds, and how numbers are compared and worded."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from attrs import frozen

DEFAULT_TOLERANCE = 1e-9
_ROUNDING = 1e-12  # sums of the same numbers in another order

Action = Literal["added", "removed", "renamed", "changed"]
Effect = Literal["tighter", "looser", "no effect"]


@frozen
class Change:
    """`subject` is what changed, by its new name, and `aspect` is which side of it.

    `old` and `new` are plain data, or None where there is nothing. `model` is None for motifs and
    the background.
    """

    action: Action
    subject: str
    aspect: str
    old: object
    new: object
    text: str
    effect: Effect | None = None
    model: str | None = None

    def __str__(self) -> str:
        return f"{self.text}, {self.effect}" if self.effect else self.text


def changed(
    subject: str, aspect: str, old: object, new: object, detail: str, effect: Effect | None = None
) -> Change:
    return Change("changed", subject, aspect, old, new, f"{subject}: {detail}", effect)


def comings_and_goings(
    kind: str, old: Mapping[str, str], new: Mapping[str, str], pairs: Mapping[str, str]
) -> list[Change]:
    """The renamed, removed and added parts. `old` and `new` describe each part by its name."""
    kept = set(pairs.values())
    found = [
        Change("renamed", f"{kind} {to}", "name", name, to, f"{kind} {name}: renamed to {to}")
        for name in old
        if (to := pairs.get(name, name)) != name
    ]
    found += (
        Change("removed", f"{kind} {name}", kind, what, None, f"{kind} {name}: removed ({what})")
        for name, what in old.items()
        if name not in pairs
    )
    found += (
        Change("added", f"{kind} {name}", kind, None, what, f"{kind} {name}: added ({what})")
        for name, what in new.items()
        if name not in kept
    )
    return found


def shortest(accounts: Iterable[list[Change]]) -> list[Change]:
    """Of several true accounts of a difference, the simplest. Stops at one with nothing to say."""
    seen = []
    for account in accounts:
        if not account:
            return account
        seen.append(account)
    return min(seen, key=length_of)


def length_of(account: Sequence[Change]) -> tuple[bool, float]:
    renames = sum(change.action == "renamed" for change in account)
    return renames < len(account), len(account) - 0.4 * renames


def tighter_if(condition: bool) -> Effect:
    return "tighter" if condition else "looser"


def effect_of(no_looser: bool, no_tighter: bool) -> Effect | None:
    """None for a change that goes both ways."""
    return None if no_looser == no_tighter else tighter_if(no_looser)


def close(old: Sequence[float], new: Sequence[float], tolerance: float) -> bool:
    return len(old) == len(new) and all(
        a == b or abs(a - b) <= tolerance + _ROUNDING for a, b in zip(old, new, strict=True)
    )


def rounded(values: Iterable[float]) -> tuple[float, ...]:
    """For hashing numbers that were computed."""
    return tuple(round(value, 10) for value in values)


def share(value: float, digits: int = 2) -> str:
    """A probability, with enough digits to tell it from 0 and from 1."""
    if 0 < value < 0.1:
        text = f"{value:.{digits}g}"
        return text.replace("e-0", "e-")
    while digits < 15 and value < 1 and round(value, digits) == 1:
        digits += 1
    return f"{value:.{digits}f}"


def move(old: Sequence[float], new: Sequence[float], labels: str = "") -> str:
    """`0.20 -> 0.55`, with as many digits as it takes to show the difference."""
    for digits in range(2, 16):
        before, after = ([share(value, digits) for value in side] for side in (old, new))
        if list(map(float, before)) != list(map(float, after)):
            break
    if labels:
        before, after = (list(map("{} {}".format, labels, side)) for side in (before, after))
    return f"{' '.join(before)} -> {' '.join(after)}"
