"""The options of `learn hmm`."""

import math
from typing import Literal

from attrs import asdict, frozen

from crmlang.diagnostics import error

Method = Literal["default", "paper"]

_DEFAULTS: dict[str, dict[str, float]] = {
    "default": {"population": 12, "generations": 40, "blocks": 25, "rounds": 6, "penalty": 2.0}
    | {"members": 3, "patience": 6, "anchors": 1},
    "paper": {"population": 30, "generations": 100, "blocks": 25, "rounds": 2, "penalty": 0.5}
    | {"members": 3, "selection": 0.3, "crossover": 0.5, "mutation": 0.5, "within": 80},
}
_RANGES = {"population": (2, 1000), "generations": (0, 100_000), "blocks": (2, 100)}
_RANGES |= {"rounds": (1, 1000), "members": (1, 50), "crossover": (0, 1), "mutation": (0, 1)}
_RANGES |= {"anchors": (0, 1)}


@frozen
class Settings:
    """`docs/learn-hmm.md` describes each. Those that the method does not use are 0."""

    method: Method
    seed: int
    population: int
    generations: int
    blocks: int
    rounds: int
    penalty: float
    members: int
    patience: int = 0
    anchors: int = 0
    selection: float = 0
    crossover: float = 0
    mutation: float = 0
    within: int = 0

    @classmethod
    def of(cls, method: Method = "default", seed: int = 0, **given: float | None) -> "Settings":
        if method not in _DEFAULTS:
            raise error("bad-option", f"the method is default or paper, not '{method}'")
        values = dict(_DEFAULTS[method])
        for name, value in given.items():
            if value is None:
                continue
            if name not in values:
                raise error("bad-option", f"'{name}' is no option of the {method} method")
            least, most = _RANGES.get(name, (0, 10**9))
            if not least <= value <= most or math.isnan(value):
                raise error("bad-option", f"'{name}' must be from {least} to {most:,}")
            values[name] = value
        return cls(method, seed, **values)  # type: ignore[arg-type]

    @property
    def discovered(self) -> int:
        """How many motifs to find if none is given. The paper's blocks have room for fewer."""
        return 5 if self.method == "paper" else 8

    @property
    def options(self) -> dict[str, object]:
        used = ("method", *_DEFAULTS[self.method], "seed")
        return {name: value for name, value in asdict(self).items() if name in used}
