"""The motifs that a learner may use."""

from attrs import evolve, frozen

from crmlang.diagnostics import error
from crmlang.learn.dataset import Dataset
from crmlang.model.background import Background
from crmlang.model.motif import Motif
from crmlang.model.naming import unique_names

DEFAULT_DISCOVERED = 5


@frozen
class Candidates:
    """Given motifs, and how many more to discover in each training set.

    Names are valid and unique, and numbers are rounded. Only motifs from a spec have cut-offs.
    `ids` are what the given motifs' files call them, and `background` is a given spec's.
    """

    given: tuple[Motif, ...] = ()
    discover: int = DEFAULT_DISCOVERED
    ids: tuple[str, ...] = ()
    background: Background | None = None

    def for_training(self, data: Dataset, threads: int = 1) -> tuple[Motif, ...]:
        """The given motifs, then those found in these records, significant or not."""
        if not self.discover:
            return self.given
        from crmlang.learn.discover.search import candidate_motifs

        found = candidate_motifs(data, self.discover, threads)
        if not (found or self.given):
            message = "no motif was found in the positives that train the model"
            raise error("no-motifs", message, hint="give some with --motifs or --jaspar")
        names = unique_names([m.name for m in found], taken=(m.name for m in self.given))
        return *self.given, *(evolve(m, name=n) for m, n in zip(found, names, strict=True))
