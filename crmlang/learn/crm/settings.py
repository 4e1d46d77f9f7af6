"""What a user can choose about a search. No numpy, so that the command's help can read it."""

from collections.abc import Iterable
from typing import NamedTuple

from attrs import asdict, evolve, frozen

from crmlang.diagnostics import error, suggest

METHODS = ("default", "paper")
METRICS = ("f1", "f0.5", "f2", "mcc", "accuracy")
ASPECTS = ("sites", "alternatives", "distance", "order", "strand", "repressors")


class Limit(NamedTuple):
    least: int
    most: int
    default: int
    paper: int


LIMITS = {
    "max_sites": Limit(1, 8, 6, 3),
    "max_motifs": Limit(1, 16, 8, 3),
    "max_repressors": Limit(0, 4, 1, 1),
    "max_hits": Limit(1, 16, 12, 12),
    "beam": Limit(1, 1000, 3, 5),
}
PAPER_P = 2e-4
PAPER_ORDER = 5
PAPER_LEVEL = 0.25


@frozen
class Settings:
    """`docs/learn-crm.md` describes the options of the same names."""

    method: str
    metric: str
    without: frozenset[str]
    max_sites: int
    max_motifs: int
    max_repressors: int
    max_hits: int
    beam: int
    p: float | None
    level: float
    penalty: float
    keep_matrices: bool

    @classmethod
    def of(
        cls,
        method: str = "default",
        metric: str = "f1",
        without: str | Iterable[str] = (),
        p: float | None = None,
        level: float | None = None,
        penalty: float | None = None,
        keep_matrices: bool = False,
        **limits: int | None,
    ) -> "Settings":
        """Checks the choices, and gives the method's own value to each that is None."""
        paper = _known("method", method, METHODS) == "paper"
        foreign = {"penalty": penalty, "max_hits": limits.get("max_hits")}
        for name, value in (foreign if paper else {"level": level}).items():
            if value is not None:
                raise error("bad-option", f"the {method} method has no {_spelled(name)}")
        sizes = {}
        for name, limit in LIMITS.items():
            size = limits.get(name)
            sizes[name] = (limit.paper if paper else limit.default) if size is None else size
            if not limit.least <= sizes[name] <= limit.most:
                raise error("bad-option", f"{_spelled(name)} is from {limit.least} to {limit.most}")
        for name, value, most in (("p", p, 0.05), ("level", level, 1), ("penalty", penalty, 100)):
            if value is not None and not 0 < value <= most:
                raise error("bad-option", f"{name} must be above 0 and at most {most}")
        return cls(
            method,
            _known("metric", metric, METRICS),
            frozenset(_known("aspect", aspect, ASPECTS) for aspect in _words(without)),
            p=p or (PAPER_P if paper else None),
            level=level or PAPER_LEVEL,
            penalty=penalty or 1.0,
            keep_matrices=keep_matrices,
            **sizes,
        ).lacking()

    @property
    def is_paper(self) -> bool:
        return self.method == "paper"

    def allows(self, aspect: str) -> bool:
        return aspect not in self.without

    def lacking(self, *aspects: str) -> "Settings":
        """The model space without these aspects."""
        without = self.without.union(aspects)
        return evolve(
            self,
            without=without,
            max_sites=1 if "sites" in without else self.max_sites,
            max_hits=1 if "sites" in without else self.max_hits,
            max_motifs=1 if "alternatives" in without else self.max_motifs,
            max_repressors=0 if "repressors" in without else self.max_repressors,
        )

    def comparisons(self, kinds: str | Iterable[str]) -> dict[str, "Settings"]:
        """The spaces of the bag of motifs and of the lesions, by name."""
        kinds = [_known("comparison", kind, ("bag", "lesions")) for kind in _words(kinds)]
        spaces = {"bag of motifs": self.lacking(*ASPECTS[1:])} if "bag" in kinds else {}
        if "lesions" in kinds:
            spaces |= {f"without {a}": self.lacking(a) for a in ASPECTS if self.allows(a)}
        return spaces

    def for_header(self) -> dict[str, object]:
        unused = ("penalty", "max_hits", "keep_matrices") if self.is_paper else ("level",)
        values = asdict(self, recurse=False)
        values |= {name: values[name] or None for name in ("without", "keep_matrices")}
        return {name: value for name, value in values.items() if name not in unused}


def _words(given: str | Iterable[str]) -> list[str]:
    """Lists may also be written with commas."""
    return (given if isinstance(given, str) else ",".join(given)).replace(",", " ").split()


def _known(what: str, word: str, words: tuple[str, ...]) -> str:
    if word not in words:
        hint = suggest(word, words, f"choose from {', '.join(words)}")
        raise error("bad-option", f"there is no {what} '{word}'", hint=hint)
    return word


def _spelled(name: str) -> str:
    return name.replace("_", "-")
