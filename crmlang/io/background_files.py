"""Reads MEME background files: a frequency for each word of each length up to the order plus 1."""

import math
import re

from crmlang import files, limits
from crmlang.diagnostics import Span, error
from crmlang.model.background import BASES, Background, contexts, normalised

_ENTRY = re.compile(r"([ACGTU]+)[\s,;]+([-+]?[\d.,]+(?:E[-+]?\d+)?)[\s,;]*")


def read_background(path: files.PathLike) -> Background:
    frequencies: dict[str, float] = {}
    for number, line in enumerate(files.read_lines(path, limits.SPEC_BYTES), 1):
        where = Span(files.label(path), number, source=line.rstrip("\n"))
        text = line.partition("#")[0].replace('"', "").strip().upper()
        entry = _ENTRY.fullmatch(text)
        if not entry and not (frequencies and text.strip(",;")):
            continue  # a title, or nothing
        try:
            word, value = (entry[1], float(entry[2].replace(",", "."))) if entry else ("", 0.0)
        except ValueError:
            word, value = "", 0.0
        word = word.replace("U", "T")
        if not 0 < value < math.inf or word in frequencies:
            raise error("bad-background", "expected a new word and its frequency, above 0", where)
        if len(word) > limits.MARKOV_ORDER + 1:
            message = f"a background's order may be at most {limits.MARKOV_ORDER}"
            raise error("too-large", message, where)
        frequencies[word] = value
    longest = max(map(len, frequencies), default=1)
    for word in (word for length in range(longest) for word in contexts(length + 1)):
        if word not in frequencies:
            raise error("bad-background", f"'{word}' has no frequency", Span(files.label(path), 1))
    rows = [
        (context, normalised([frequencies[context + base] for base in BASES]))
        for length in range(longest)
        for context in contexts(length)
    ]
    return Background(rows[0][1], tuple(rows[1:]))
