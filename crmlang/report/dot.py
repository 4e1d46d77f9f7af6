"""Graphs in the DOT language of Graphviz."""

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from crmlang.diagnostics import error
from crmlang.syntax.nodes import END, START

if TYPE_CHECKING:
    from crmlang.io.table import Table

Arrow = tuple[str, str, float, str]  # source, target, probability, label


def digraph(name: str, boxes: Mapping[str, tuple[str, bool]], arrows: Iterable[Arrow]) -> str:
    """`boxes` holds each node's label, and whether it is a site."""
    lines = ["rankdir=LR", "node [shape=box, style=rounded]"]
    for node, (label, is_site) in boxes.items():
        style = ', style=filled, fillcolor="#ffe9a8"' if is_site else ""
        lines.append(f"{_quoted(node)} [label={_quoted(label)}{style}]")
    arrows = list(arrows)
    ends = [end for end in (START, END) if any(end in arrow[:2] for arrow in arrows)]
    lines += (f"{_quoted(end)} [shape=plaintext]" for end in ends)
    for source, target, probability, label in arrows:
        look = f"label={_quoted(label)}, penwidth={0.5 + 2.5 * probability:.2f}"
        lines.append(f"{_quoted(source)} -> {_quoted(target)} [{look}]")
    return f"digraph {_quoted(name)} {{\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def block_graphs(description: dict[str, Any]) -> str:
    """A graph for each hmm of a compiled spec."""
    parts = (part for model in description["models"] for part in model.get("hmms", [model]))
    hmms = {part["name"]: part for part in parts if part["kind"] == "hmm"}
    if not hmms:
        raise error("no-model", "only an hmm has a block graph", hint="'draw' pictures a module")
    return "\n".join(map(_block_graph, hmms.values()))


def _block_graph(hmm: dict[str, Any]) -> str:
    def label(block: dict[str, Any]) -> str:
        detail = block["motif"] or f"{block['mean_length']:,.0f} bp"
        return f"{block['name']}\n{block['kind']} {detail}"

    boxes = {block["name"]: (label(block), bool(block["motif"])) for block in hmm["blocks"]}
    edges = ((edge["from"], edge["to"], edge["probability"]) for edge in hmm["edges"])
    return digraph(hmm["name"], boxes, ((*edge, f"{edge[2]:.3g}") for edge in edges if edge[2]))


def grammar_graph(table: "Table") -> str:
    """Which site follows which, from the table of `grammar`."""
    columns = (table[name] for name in ("from", "to", "probability", "count", "gap"))
    arrows = [
        (
            source,
            target,
            share,
            f"{share:.2f} (n = {count:.0f})" + f"\n{gap:.0f} bp" * (not math.isnan(gap)),
        )
        for source, target, share, count, gap in zip(*columns, strict=True)
    ]
    sites = {name: (name, True) for name in table["from"] if name != START}
    return digraph("grammar", sites, arrows)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
