"""Names that a spec can hold and a person can read."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

_VALID = re.compile(r"[^\W\d]\w*(?:[.-]\w+)*")  # NAME in the grammar
_LONGEST = 40


def valid_name(text: str, otherwise: str = "motif") -> str:
    """The text if it is a name; else its start, with `_` for what a name cannot hold."""
    if _VALID.fullmatch(text):
        return text
    lead = re.split(r"(?<=\w)[(/]", text)[0][:_LONGEST]  # HOMER adds a family and a source
    name = "_".join(re.findall(r"\w+(?:[.-]\w+)*", lead))
    if not name:
        return otherwise
    return name if _VALID.fullmatch(name) else f"{otherwise}_{name}"


def unique_names(names: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """Repeats, and names that are taken, become `name_2`, `name_3` and so on."""
    used, written, numbers, unique = set(taken), set(names), Counter[str](), []
    for name in names:
        choice = name
        while choice in used or (choice != name and choice in written):
            numbers[name] += 1
            choice = f"{name}_{numbers[name] + 1}"
        used.add(choice)
        unique.append(choice)
    return unique


def motif_names(entries: Sequence[tuple[str, str]]) -> list[str]:
    """For each id and name: the name if that is unique, else both, or the id if there is none."""
    names = [valid_name(name) if name else "" for _, name in entries]
    uses = Counter(names)
    return unique_names(
        [
            name if name and uses[name] == 1 else valid_name(f"{name} {key}".strip())
            for (key, _), name in zip(entries, names, strict=True)
        ]
    )
