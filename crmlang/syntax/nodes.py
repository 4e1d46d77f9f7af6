"""The syntax tree. Equality ignores places, comments and units.

The lines of a model need no resolving beyond their names, so resolved specs hold these same nodes.
"""

from typing import Literal, TypeVar

from attrs import field, frozen

from crmlang.diagnostics import NOWHERE, Span

FORMAT_VERSION = 1
MODULE = "module"
TSS = "tss"
START = "start"
END = "end"

Strand = Literal["+", "-"]
MatrixKind = Literal["counts", "probabilities", "logodds"]
BlockKind = Literal["linear", "loop", "jump", "pssm", "zero"]
T = TypeVar("T")


class Word(str):
    """A name or a quoted text that knows where it was written. Plain strings serve as well."""

    span: Span


def span_of(word: str, otherwise: Span = NOWHERE) -> Span:
    return getattr(word, "span", otherwise)


@frozen
class Comments:
    above: tuple[str, ...] = ()  # whole lines with their `#`; an empty one is a blank line
    beside: str = ""


NO_COMMENTS = Comments()


@frozen
class Line:
    span: Span = field(default=NOWHERE, eq=False, repr=False, kw_only=True)
    comments: Comments = field(default=NO_COMMENTS, eq=False, repr=False, kw_only=True)


@frozen
class Braced(Line):
    """A statement that may go on between braces. `closing` belongs to the line of its `}`."""

    closing: Comments = field(default=NO_COMMENTS, eq=False, repr=False, kw_only=True)


@frozen
class Version(Line):
    number: int = FORMAT_VERSION


@frozen
class Use(Line):
    path: str


@frozen
class Row(Line):
    """Four numbers for A, C, G and T. In a Markov chain, `context` is the letters before."""

    values: tuple[float, ...]
    context: str = ""


@frozen
class InlineBackground(Braced):
    shares: tuple[float, ...]
    rows: tuple[Row, ...] | None = None


@frozen
class BackgroundFile(Line):
    path: str


@frozen
class Iupac:
    pattern: str


@frozen
class Jaspar:
    key: str


@frozen
class MotifFile:
    path: str
    key: str | None = None


@frozen
class Inline:
    kind: MatrixKind
    rows: tuple[Row, ...]


@frozen
class Cutoff:
    measure: Literal["p", "score", "relative", "mismatches"]
    value: float
    span: Span = field(default=NOWHERE, eq=False, repr=False, kw_only=True)


@frozen
class MotifDefinition(Braced):
    name: str
    source: Iupac | Jaspar | MotifFile | Inline
    cutoff: Cutoff | None = None
    pseudocount: float | None = None
    reverse: bool = False


@frozen
class Site(Line):
    name: str
    motifs: tuple[str, ...]
    strand: Strand | None = None
    copies: int = 1


@frozen
class Measured(Line):
    """A line with lengths. They are held in bases, and printed in `unit`."""

    unit: str = field(default="bp", eq=False, repr=False, kw_only=True)


@frozen
class Within(Measured):
    first: str
    second: str
    distance: int


@frozen
class Before(Measured):
    first: str
    second: str
    gap: tuple[int, int] | None = None


@frozen
class Strands(Line):
    first: str
    second: str
    same: bool


@frozen
class MaxSpan(Measured):
    length: int


@frozen
class MinScore(Line):
    bits: float


@frozen
class NotBeside(Measured):
    side: Literal["upstream", "downstream"]
    motifs: tuple[str, ...]
    distance: int | None = None


@frozen
class NotBetween(Line):
    first: str
    second: str
    motifs: tuple[str, ...]


@frozen
class EitherOrientation(Line):
    pass


PairRule = Within | Before | Strands | NotBetween
Repressor = NotBeside | NotBetween
Rule = PairRule | NotBeside | MaxSpan | MinScore | EitherOrientation


@frozen
class Crm(Braced):
    name: str
    lines: tuple[Site | Rule, ...]

    def of_kind(self, kind: type[T]) -> tuple[T, ...]:
        return tuple(line for line in self.lines if isinstance(line, kind))

    @property
    def sites(self) -> tuple[Site, ...]:
        return self.of_kind(Site)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(line for line in self.lines if not isinstance(line, Site))

    @property
    def motifs(self) -> tuple[str, ...]:
        """Every mention of a motif, in order."""
        lines = (line for line in self.lines if isinstance(line, Site | Repressor))
        return tuple(name for line in lines for name in line.motifs)


@frozen
class EmitShares:
    shares: tuple[float, ...]
    fixed: tuple[bool, ...] = (False,) * 4
    rows: tuple[Row, ...] | None = None


@frozen
class EmitOrder:
    """A Markov chain that starts as the background, for training to fill in."""

    order: int


@frozen
class EmitLike:
    block: str


@frozen
class EmitBackground:
    """The spec's background, kept out of training."""


Emit = EmitShares | EmitOrder | EmitLike | EmitBackground


@frozen
class Block(Braced):
    """`numbers` follow `stay`, `odds` or `forward`, and each has an entry in `fixed`."""

    name: str
    kind: BlockKind
    length: int = 0
    last: int = 0
    numbers: tuple[float, ...] = ()
    fixed: tuple[bool, ...] = ()
    motif: str | None = None
    emit: Emit | None = None


@frozen
class Edge(Line):
    source: str
    target: str
    probability: float | None = None
    fixed: bool = False


@frozen
class Hmm(Braced):
    """As written. `ResolvedSpec.hmm` gives it with the omitted numbers filled in."""

    name: str
    lines: tuple[Block | Edge, ...]

    @property
    def blocks(self) -> tuple[Block, ...]:
        return tuple(line for line in self.lines if isinstance(line, Block))

    @property
    def edges(self) -> tuple[Edge, ...]:
        return tuple(line for line in self.lines if isinstance(line, Edge))

    @property
    def motifs(self) -> tuple[str, ...]:
        return tuple(block.motif for block in self.blocks if block.motif is not None)


@frozen
class Member(Line):
    model: str
    versus: str | None = None


@frozen
class Threshold(Line):
    bits: float


@frozen
class MinPosterior(Line):
    """`scan` lists every site that is this likely, whether a member decodes it or not."""

    share: float


@frozen
class Ensemble(Braced):
    name: str
    lines: tuple[Member | Threshold | MinPosterior, ...]

    @property
    def members(self) -> tuple[Member, ...]:
        return tuple(line for line in self.lines if isinstance(line, Member))

    @property
    def threshold(self) -> float:
        return next((line.bits for line in self.lines if isinstance(line, Threshold)), 0.0)

    @property
    def min_posterior(self) -> float | None:
        return next((line.share for line in self.lines if isinstance(line, MinPosterior)), None)

    @property
    def uses(self) -> tuple[str, ...]:
        """Every mention of an hmm, in order."""
        return tuple(name for line in self.members for name in (line.model, line.versus) if name)

    @property
    def motifs(self) -> tuple[str, ...]:
        """None: only its members mention motifs."""
        return ()


Model = Crm | Hmm | Ensemble
Statement = Version | Use | InlineBackground | BackgroundFile | MotifDefinition | Model


@frozen
class Document(Braced):
    statements: tuple[Statement, ...]
