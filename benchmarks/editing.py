"""How quickly `diff` and the language server answer: python -m benchmarks.editing"""

import asyncio
import random
import re
import statistics
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from lsprotocol import types
from pygls.lsp.client import LanguageClient

import crmlang
from benchmarks.common import CRMLANG, ROOT, best_time, print_table, run_process
from crmlang.api.comparing import diff

EDITS = 20


def _shares(rng: random.Random, count: int) -> list[str]:
    weights = [rng.random() ** 3 + 0.01 for _ in range(count)]
    return [f"{weight / sum(weights):.4g}" for weight in weights]


def made_up_hmm(rng: random.Random, name: str, blocks: int, motifs: int, fan_out: int) -> str:
    names, lines = [f"b{index}" for index in range(blocks)], []
    for index, block in enumerate(names):
        shape = rng.choice(
            [f"loop 1 stay {rng.uniform(0.8, 0.99):.4f}", "linear 7", "jump 9 last 3"]
        )
        emit = " ".join(map("{} {}".format, "ACGT", _shares(rng, 4)))
        is_site = motifs and index % 3 == 1
        shape = f"pssm M{rng.randrange(motifs)}" if is_site else f"{shape} emit {emit}"
        lines.append(f"block {block} = {shape}")
    for source, after in zip(["start", *names], [*names, "end"], strict=True):
        targets = list(dict.fromkeys([after, *rng.sample(names, min(fan_out - 1, blocks))]))
        shares = _shares(rng, len(targets))
        lines += (f"{source} -> {to} {p}" for to, p in zip(targets, shares, strict=True))
    return f"hmm {name} {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def made_up_ensemble(seed: int, members: int = 3, blocks: int = 25, fan_out: int = 6) -> str:
    """Shaped like a learner's output: inline matrices, and a null model for each member."""
    rng, text, motifs = random.Random(0), "", 10
    for index in range(motifs):
        rows = "".join(f"  {' '.join(_shares(rng, 4))}\n" for _ in range(12))
        text += f"motif M{index} = probabilities {{\n{rows}}}\n"
    rng = random.Random(seed)
    for index in range(members):
        text += made_up_hmm(rng, f"gen{index}", blocks, motifs, fan_out)
        text += made_up_hmm(rng, f"null{index}", blocks * 2 // 3, 0, fan_out)
    lines = "".join(f"  gen{index} versus null{index}\n" for index in range(members))
    return f"{text}ensemble learned {{\n{lines}}}\n"


def diff_rows(folder: Path):
    old, new = folder / "old.crm", folder / "new.crm"
    for members, blocks, fan_out in ((3, 25, 6), (3, 25, 25), (10, 40, 6)):
        text = made_up_ensemble(1, members, blocks, fan_out)
        for case, other in (
            ("unrelated", made_up_ensemble(2, members, blocks, fan_out)),
            ("all renamed", re.sub(r"\b(b|M|gen|null)(\d+)", r"\1_\2", text)),
        ):
            old.write_text(text)
            new.write_text(other)
            process = run_process(*CRMLANG, "diff", old, new, repeats=3, statuses=(1,))
            call = best_time(lambda: diff(crmlang.load(old), crmlang.load(new)), repeats=2)
            size = f"{members} members of {blocks} blocks", text.count("\n")
            yield *size, case, f"{process.seconds:.2f}", f"{call:.2f}"


async def edit_times(paths: list[Path]) -> list[list[float]]:
    """From sending an edit to holding its diagnostics. Every other edit breaks the last model."""
    client, published = LanguageClient("benchmark", "1"), asyncio.Queue()
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda p: published.put_nowait(p))
    await client.start_io(*CRMLANG, "lsp")
    await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
    times = []
    for path in paths:
        uri, text = path.as_uri(), path.read_text()
        item = types.TextDocumentItem(uri, "crmlang", 0, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await published.get()
        times.append([])
        for version in range(1, EDITS + 1):
            head, brace, tail = text.rpartition("}")
            edited = head + f"  a withi {version}\n" * (version % 2) + brace + tail
            change = types.TextDocumentContentChangeWholeDocument(edited)
            document = types.VersionedTextDocumentIdentifier(version, uri)
            began = time.perf_counter()
            client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
            await published.get()
            times[-1].append(1000 * (time.perf_counter() - began))
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return times


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        header = "Ensemble", "Lines", "Other version", "Process (s)", "Load and diff in Python (s)"
        print_table(header, diff_rows(folder))

        (folder / "ensemble.crm").write_text(made_up_ensemble(1))
        paths = [*sorted((ROOT / "specs").rglob("*.crm")), folder / "ensemble.crm"]
        rows = (
            (p.name, p.read_text().count("\n"), f"{statistics.median(ms):.0f}", f"{max(ms):.0f}")
            for p, ms in zip(paths, asyncio.run(edit_times(paths)), strict=True)
        )
        print_table(("Spec", "Lines", "Diagnostics: median (ms)", "Slowest (ms)"), rows)


if __name__ == "__main__":
    main()
