"""What a spec compiles to, as plain data that `compile` shows or writes as JSON."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from crmlang.hits.scoring import Scoring
from crmlang.hmm.flat import FlatHmm
from crmlang.match.matcher import Matcher
from crmlang.model.background import BASES
from crmlang.model.geometry import MODULE_START
from crmlang.model.spec import ModelNames, ResolvedSpec
from crmlang.syntax import nodes
from crmlang.syntax.printer import print_cutoff, print_line


def describe(spec: ResolvedSpec, model: ModelNames = None) -> dict[str, Any]:
    """Lengths are in bases and scores in bits. None stands for no bound."""
    scorings = {motif.name: Scoring(motif, spec.background) for motif in spec.motifs}
    models = spec.select(model) if spec.models or model else ()
    return {
        "format": nodes.FORMAT_VERSION,
        "background": {
            "order": spec.background.order,
            "composition": dict(zip(BASES, spec.background.composition, strict=True)),
        },
        "motifs": [describe_motif(scoring) for scoring in scorings.values()],
        "models": [_model(spec, each, scorings) for each in models],
    }


def describe_motif(scoring: Scoring) -> dict[str, Any]:
    motif = scoring.motif
    return {
        "name": str(motif.name),
        "origin": motif.origin,
        "width": motif.width,
        "consensus": motif.profile.consensus,
        "cutoff": print_cutoff(motif.effective_cutoff),
        "threshold": scoring.threshold,
        "p": scoring.hit_rate,
        "best_score": motif.best_score(scoring.background),
        "weights": [_finite(row) for row in scoring.weights.tolist()],
    }


def _finite(values: Sequence[float]) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values]


def _lengths(*values: float) -> list[int | None]:
    return [None if value is None else int(value) for value in _finite(values)]


def _model(spec: ResolvedSpec, model: nodes.Model, scorings: dict[str, Scoring]) -> dict[str, Any]:
    if isinstance(model, nodes.Crm):
        return _module(Matcher(model, spec.motifs), scorings)
    if isinstance(model, nodes.Hmm):
        return _hmm(spec, model.name)
    return {
        "name": str(model.name),
        "kind": "ensemble",
        "members": [{"model": line.model, "versus": line.versus} for line in model.members],
        "threshold": model.threshold,
        "min_posterior": model.min_posterior,
        "hmms": [_hmm(spec, name) for name in dict.fromkeys(model.uses)],
    }


def _hmm(spec: ResolvedSpec, name: str) -> dict[str, Any]:
    hmm = spec.hmm(name)
    flat = FlatHmm.of(hmm, spec.background.composition)
    sizes = Counter(state.block for state in flat.states)
    blocks = [
        {
            "name": str(block.name),
            "kind": block.kind,
            "motif": block.motif and str(block.motif.name),
            "states": sizes[block.name],
            "mean_length": block.mean_length,
        }
        for block in hmm.blocks
    ]
    states = [
        {
            "name": state.name,
            "block": state.block,
            "silent": state.chain is None,
            "emit": state.chain and list(state.chain.composition),
            "emit_after": state.chain.conditionals() if state.chain and state.chain.order else None,
        }
        for state in flat.states[1:-1]
    ]
    return {
        "name": str(name),
        "kind": "hmm",
        "open_ended": hmm.open_ended,
        "blocks": blocks,
        "edges": [_arrow(edge.source, edge.target, edge.probability) for edge in hmm.edges],
        "states": states,
        "transitions": [_arrow(*transition) for transition in flat.transitions],
    }


def _arrow(source: str, target: str, probability: float) -> dict[str, Any]:
    return {"from": str(source), "to": str(target), "probability": probability}


def _module(matcher: Matcher, scorings: dict[str, Scoring]) -> dict[str, Any]:
    crm, geometry = matcher.crm, matcher.geometry

    def site_plan(site: nodes.Site) -> dict[str, Any]:
        start, _ = geometry.ends(site.name)
        rate = sum(scorings[name].hit_rate for name in set(site.motifs)) * (1 if site.strand else 2)
        offset = _lengths(-geometry.most[start][MODULE_START], geometry.most[MODULE_START][start])
        return {"name": str(site.name), "hits_per_mb": rate * 1e6, "offset": offset}

    return {
        "name": str(crm.name),
        "kind": "crm",
        "lines": [print_line(line) for line in crm.lines],
        "span": _lengths(geometry.shortest_span, geometry.longest_span),
        "reach": _lengths(matcher.reach)[0],
        "sites": [site_plan(site) for site in crm.sites],
    }
