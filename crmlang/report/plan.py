"""A compiled spec in words."""

from collections.abc import Iterator, Sequence
from typing import Any


def plan_text(description: dict[str, Any]) -> str:
    background = description["background"]
    shares = " ".join(f"{base} {share:.3g}" for base, share in background["composition"].items())
    lines = [f"background  order {background['order']}, {shares}", ""]
    header = "motif", "consensus", "cut-off", "in bits", "best", "p", "from"
    lines += aligned([header, *map(_motif_row, description["motifs"])])
    for model in description["models"]:
        for part in model, *model.get("hmms", ()):
            body = {"crm": _module, "hmm": _hmm, "ensemble": _ensemble}[part["kind"]](part)
            lines += "", f"{part['kind']} {part['name']}", *(f"  {line}" for line in body)
    return "\n".join(lines) + "\n"


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _motif_row(motif: dict[str, Any]) -> tuple[str, ...]:
    numbers = f"{motif['threshold']:.2f}", f"{motif['best_score']:.2f}", f"{motif['p']:.2e}"
    return motif["name"], motif["consensus"], motif["cutoff"], *numbers, motif["origin"]


def _range(least: int, most: int | None) -> str:
    if most is None:
        return f"{least}bp or more"
    return f"{least}bp" if least == most else f"{least}..{most}bp"


def _ensemble(model: dict[str, Any]) -> Iterator[str]:
    for member in model["members"]:
        yield f"{member['model']} versus {member['versus'] or 'the background'}"
    yield f"positive from {model['threshold']:g} bits up"


def _hmm(model: dict[str, Any]) -> Iterator[str]:
    def onward(name: str) -> str:
        edges = (edge for edge in model["edges"] if edge["from"] == name and edge["probability"])
        return ", ".join(f"{edge['to']} {edge['probability']:.3g}" for edge in edges)

    rows = [
        ("block", "kind", "states", "mean bp", "leads to"),
        ("start", "", "", "", onward("start")),
    ]
    for block in model["blocks"]:
        kind, size = f"{block['kind']} {block['motif'] or ''}", f"{block['mean_length']:,.1f}"
        rows.append(
            (block["name"], kind.strip(), str(block["states"]), size, onward(block["name"]))
        )
    yield from aligned(rows)
    yield f"flat: {len(model['states'])} states, {len(model['transitions'])} transitions"
    if model["open_ended"]:
        yield "a parse may stop on leaving any block"


def _module(model: dict[str, Any]) -> Iterator[str]:
    yield from model["lines"]
    yield "plan:"
    for site in model["sites"]:
        rate, offset = f"about {site['hits_per_mb']:,.0f} hits a Mb", _range(*site["offset"])
        yield f"  {site['name']}: {rate}; starts {offset} into the module"
    yield f"  a match spans {_range(*model['span'])}"
    if model["reach"] is None:
        yield "  each record is matched whole, once all its hits are known"
    else:
        yield f"  long records are matched in stretches that overlap by {model['reach']}bp"
