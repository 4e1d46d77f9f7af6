"""How well `learn hmm` finds sites, grammars and classes. Each figure is a mean over the seeds.

Classes are judged on 3 folds, dealt by record index. A decoded site is true if it overlaps a true
site of its factor that no better one has claimed. The `speed` rows time whole processes, and want a
quiet machine.
"""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import crmlang
from benchmarks.common import CRMLANG, DATA, print_table, run_process, write_fasta
from crmlang.api.grammars import grammar
from crmlang.api.learn_hmm import learn_hmm
from crmlang.api.learning import read_candidates
from crmlang.api.sampling import sample
from crmlang.learn.evaluation import evaluate
from crmlang.learn.folds import assign_folds
from crmlang.learn.hmm.learner import learn_spec
from crmlang.learn.hmm.settings import Settings
from crmlang.learn.inputs import read_dataset
from crmlang.model.hmm import LEAST_POSTERIOR
from crmlang.model.spec import ResolvedSpec

MUSCLE = DATA / "muscle" / "muscle.jaspar"
PARTS = ("OCT4", "SOX2", "GATA1", "TAL1_TCF3", "KLF1", "CTCF")
KNOWN = {
    "start": {"MYF": 0.5, "SP1": 0.3, "TEF": 0.2},
    "MYF": {"MEF2": 0.6, "MYF": 0.15, "SRF": 0.25},
    "MEF2": {"SRF": 0.5, "TEF": 0.3, "end": 0.2},
    "SRF": {"SP1": 0.4, "TEF": 0.25, "end": 0.35},
    "TEF": {"MYF": 0.4, "SP1": 0.25, "end": 0.35},
    "SP1": {"MYF": 0.45, "MEF2": 0.25, "end": 0.3},
}


def random_grammar(seed):
    """Every site may follow every other; a record has about five."""
    random, names = np.random.default_rng(seed), list(KNOWN)[1:]
    rows = {
        name: dict(zip(names, random.dirichlet(np.ones(5)).tolist(), strict=True)) for name in KNOWN
    }
    ending = {name: {**{t: 0.8 * p for t, p in rows[name].items()}, "end": 0.2} for name in names}
    return {"start": rows["start"], **ending}


def planted(steps, seed, count=120, gap=40, length=None):
    """The true model, with sites about `gap` bases apart, and records drawn from it."""
    lines = []
    for name, onward in steps.items():
        lines += [f"block {name} = pssm {name}"] * (name != "start")
        lines += f"block {name}_gap = loop 1 stay {1 - 1 / gap}", f"{name} -> {name}_gap"
        lines += (f"{name}_gap -> {target} {share}" for target, share in onward.items())
    motifs = crmlang.dumps(ResolvedSpec(motifs=read_candidates(MUSCLE).given))
    truth = crmlang.loads("\n".join([motifs, "hmm truth {", *lines, "}"]))
    return truth, sample(truth, count, seed=seed, length=length)


def read_bed(path):
    return [
        (a, int(b), int(c), d) for a, b, c, d, *_ in map(str.split, path.read_text().splitlines())
    ]


def precision_and_recall(found, true_sites):
    """After each of the sites found, best first."""
    left, hits = set(enumerate(true_sites)), []
    for site in sorted(found, key=lambda site: -site.score):
        mine = [
            (index, (name, start, end, motif))
            for index, (name, start, end, motif) in left
            if (name, motif) == (site.sequence, site.motif)
            and start < site.end
            and site.start < end
        ]
        hits.append(bool(mine))
        left -= set(sorted(mine)[:1])
    return np.cumsum(hits) / np.arange(1, len(hits) + 1), np.cumsum(hits) / len(true_sites)


def site_figures(spec, records, true_sites):
    found = list(spec.scan(records, min_posterior=LEAST_POSTERIOR))
    precision, recall = precision_and_recall(found, true_sites)
    likely = sum(site.score >= 0.5 for site in found)
    return {
        "AP": np.diff(recall, prepend=0) @ precision,
        "recall at precision 0.9": recall[precision >= 0.9].max(initial=0),
        "precision from score 0.5": precision[:likely][-1:].sum(),
        "recall from score 0.5": recall[:likely][-1:].sum(),
        "recall of all listed": recall[-1:].sum(),
    }


def grammar_row(choose, method, seed, options):
    steps = choose(seed)
    truth, drawn = planted(steps, seed)
    spec = learn_hmm(
        drawn.records, motifs=MUSCLE, method=method, seed=seed, threads=options.threads
    ).spec
    true_sites = [(site.sequence, site.start, site.end, site.motif) for site in drawn.truth]
    best = site_figures(truth, drawn.records, true_sites)
    table = grammar(spec, drawn.records)
    found = dict(
        zip(zip(table["from"], table["to"], strict=True), table["probability"], strict=True)
    )
    pairs = [(source, target) for source in steps for target in (*list(steps)[1:], "end")]
    true, learned = np.array([(steps[a].get(b, 0), found.get((a, b), 0)) for a, b in pairs]).T
    return {
        **site_figures(spec, drawn.records, true_sites),
        **{f"true model's {name}": best[name] for name in ("AP", "recall at precision 0.9")},
        "edges of 0.2 or more found under 0.1": ((true >= 0.2) & (learned < 0.1)).sum(),
        "edges invented above 0.1": ((true == 0) & (learned > 0.1)).sum(),
        "correlation": np.corrcoef(true, learned)[0, 1],
    }


def sites_row(records, motifs, sites, method, seed, options):
    spec = learn_hmm(
        DATA / records, motifs=DATA / motifs, method=method, seed=seed, threads=options.threads
    ).spec
    return site_figures(spec, DATA / records, read_bed(DATA / sites))


def classes_row(pos, neg, motifs, method, seed, options, **changes):
    data, settings = read_dataset(DATA / pos, DATA / neg), Settings.of(method, seed, **changes)
    candidates = read_candidates(motifs and motifs(), unaided=settings.discovered)
    folds = assign_folds(data, 3, "index")
    aurocs, began = [], time.process_time()
    for fold in range(options.folds):
        training, held_out = folds.split(data, fold)
        aurocs.append(evaluate(learn_spec(settings, candidates, training), held_out).auroc)
    return {
        "AUROC": np.mean(aurocs),
        "CPU seconds a fold": (time.process_time() - began) / options.folds,
    }


def speed_row(method, seed, _options):
    """The whole process on two threads: 120 records of 1 kb."""
    with tempfile.TemporaryDirectory() as folder:
        records = Path(folder) / "records.fa"
        planted(KNOWN, seed, gap=200, length=1000)[1].write(records)
        return timed(method, seed, "--pos", records, "--motifs", MUSCLE)


def oct4_speed_row(with_parts, method, seed, _options):
    """The whole process on two threads: the training records of the first fold."""
    data = read_dataset(DATA / "chip" / "oct4.pos.fa.gz", DATA / "chip" / "oct4.neg.fa.gz")
    training, _ = assign_folds(data, 3, "index").split(data, 0)
    with tempfile.TemporaryDirectory() as folder:
        pos, neg, parts = (Path(folder) / name for name in ("pos.fa", "neg.fa", "parts.crm"))
        for path, side in (pos, training.positives), (neg, training.negatives):
            texts = (text.decode() for text in side.texts())
            write_fasta(path, zip(side.records.names, texts, strict=True))
        crmlang.dump(part_matrices(), parts)
        return timed(method, seed, "--pos", pos, "--neg", neg, *("--motifs", parts) * with_parts)


def timed(method, seed, *inputs):
    options = "--method", method, "--seed", seed, "--threads", 2
    return run_process(*CRMLANG, "learn", "hmm", *inputs, *options)._asdict()


def part_matrices():
    given = read_candidates(DATA / "chip" / "chip.jaspar").given
    parts = ResolvedSpec(motifs=tuple(motif for motif in given if motif.name in PARTS))
    return crmlang.loads(crmlang.dumps(parts))


def chip_row(name, motifs):
    return partial(classes_row, f"chip/{name}.pos.fa.gz", f"chip/{name}.neg.fa.gz", motifs)


def macrophage_row(negatives):
    files = "promoters/macrophage.pos.fa", f"promoters/macrophage.{negatives}.fa.gz"
    return partial(classes_row, *files, lambda: DATA / "promoters" / "macrophage.jaspar")


ROWS = {
    "known": partial(grammar_row, lambda _seed: KNOWN),
    "random": partial(grammar_row, random_grammar),
    "fly": partial(sites_row, "fly/footprinted.fa", "fly/gap.jaspar", "fly/footprinted.sites.bed"),
    "muscle": partial(sites_row, "muscle/muscle.pos.fa", MUSCLE, "muscle/muscle.partial_sites.bed"),
    "macrophage": macrophage_row("neg_gcmatched"),
    "macrophage-all": macrophage_row("neg"),
    "macrophage-no-anchors": partial(macrophage_row("neg_gcmatched"), anchors=0),
    "oct4": chip_row("oct4", part_matrices),
    "oct4-alone": chip_row("oct4", None),
    "speed": speed_row,
    "speed-oct4": partial(oct4_speed_row, True),
    "speed-oct4-alone": partial(oct4_speed_row, False),
}


def figures(options):
    for row in options.rows:
        for method in options.methods:
            if (row, method) == ("macrophage-no-anchors", "paper"):
                continue
            runs = [ROWS[row](method, seed, options) for seed in options.seeds]
            for name in runs[0]:
                values = [run[name] for run in runs]
                yield (
                    row,
                    method,
                    name,
                    f"{np.mean(values):.3f}",
                    " ".join(f"{v:.3g}" for v in values),
                )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument(
        "--methods", nargs="+", choices=("default", "paper"), default=["default", "paper"]
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2])
    parser.add_argument("--folds", type=int, choices=(1, 2, 3), default=3, help="run only so many")
    parser.add_argument("--threads", type=int)
    print_table(("Row", "Method", "Figure", "Mean", "By seed"), figures(parser.parse_args()))


if __name__ == "__main__":
    main()
