"""Training the numbers of an `hmm`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, Unpack

from attrs import evolve, frozen

from crmlang import files, limits
from crmlang.api.spec import Spec
from crmlang.api.text import dumps, loads
from crmlang.diagnostics import error
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.progress import quiet
from crmlang.syntax import nodes
from crmlang.syntax.formatter import format_document
from crmlang.syntax.parser import parse

if TYPE_CHECKING:
    from crmlang.io.sources import Reading, Source
    from crmlang.progress import Progress

ROUNDS, TOLERANCE, PRIOR = 200, 0.01, 1.0


@frozen(eq=False, repr=False)
class Fitted:
    """`text` is the spec as it was written, with new numbers. `history` has each trained model's
    objective, in nats, before the first round and after each."""

    spec: Spec
    text: str
    history: dict[str, tuple[float, ...]]
    _folder: str  # the one that paths in the text start from

    def write(self, path: files.PathLike) -> None:
        """Saves the text. In another folder, the paths in it change to name the same files."""
        document, folder = parse(self.text), os.path.realpath(os.path.dirname(path))

        def moved(line: Any) -> Any:
            if isinstance(line, nodes.MotifDefinition):
                return evolve(line, source=moved(line.source))
            if not hasattr(line, "path") or os.path.isabs(line.path) or folder == self._folder:
                return line
            return evolve(line, path=os.path.relpath(os.path.join(self._folder, line.path), folder))

        if path != files.STANDARD_STREAM:
            document = evolve(document, statements=tuple(map(moved, document.statements)))
        files.write_text(path, format_document(document))

    def __repr__(self) -> str:
        return "\n".join(
            f"{name}: objective {steps[0]:,.2f} to {steps[-1]:,.2f} in {len(steps) - 1} rounds"
            for name, steps in self.history.items()
        )


def fit(
    spec: ResolvedSpec | files.PathLike,
    sequences: Source,
    *,
    model: ModelNames = None,
    rounds: int = ROUNDS,
    tolerance: float = TOLERANCE,
    prior: float = PRIOR,
    labels: int | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **reading: Unpack[Reading],
) -> Fitted:
    """Trains each `hmm`, or an ensemble's members, by Baum-Welch.

    Give `spec` as a path to keep its comments. Training stops when a round gains under `tolerance`
    nats. `prior` is the weight, in observations, of the numbers that it starts from. `labels`
    turns on label priors, with that distance in bases.
    """
    from crmlang.io.sources import read_all
    from crmlang.run.fitting import Training, fit_hmm
    from crmlang.workers import Workers

    how = Training(rounds, tolerance, prior, labels)
    if isinstance(spec, ResolvedSpec):
        text, path = dumps(spec), "<spec>"
    else:
        text, path = files.read_text(spec, limits.SPEC_BYTES), files.label(spec)
        spec = loads(text, path)
    document = parse(text, path)
    chosen = _trainable(spec, model, document)
    records, trained, history = read_all(sequences, **reading), {}, {}
    with Workers(threads) as workers:
        for hmm in chosen:
            trained[hmm.name], steps = fit_hmm(spec, hmm, records, how, workers, progress or quiet)
            history[str(hmm.name)] = tuple(steps)

    def new(line: nodes.Statement) -> nodes.Statement:
        return trained.get(line.name, line) if isinstance(line, nodes.Hmm) else line

    text = format_document(evolve(document, statements=tuple(map(new, document.statements))))
    models = tuple(trained.get(each.name, each) for each in spec.models)
    return Fitted(
        Spec.of(evolve(spec, models=models)), text, history, os.path.realpath(os.path.dirname(path))
    )


def _trainable(spec: ResolvedSpec, model: ModelNames, document: nodes.Document) -> list[nodes.Hmm]:
    hmms = (each for each in spec.select(model) if not isinstance(each, nodes.Crm))
    names = dict.fromkeys(member.name for each in hmms for member in spec.members(each))
    if not names:
        raise error("no-model", "there is no hmm to train", hint="'learn crm' learns a module")
    own = {line.name: line for line in document.statements if isinstance(line, nodes.Hmm)}
    if foreign := [name for name in names if name not in own]:
        message = f"'{foreign[0]}' is written in {spec.select(foreign[0])[0].span.path}"
        raise error("bad-option", message, hint="fit that file, or pick another with --model")
    return [own[name] for name in names]
