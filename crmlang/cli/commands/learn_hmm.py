"""`learn hmm`."""

from argparse import Namespace

from crmlang.cli import learning, options

_SEARCH = {
    "population": (int, "models trained in each generation (default 12; paper 30)"),
    "generations": (int, "at most (default 40; paper 100)"),
    "blocks": (int, "in a model, at most (25)"),
    "rounds": (int, "of Baum-Welch for each new model (default 6; paper 2)"),
    "penalty": (float, "nats of fitness that each free number costs (default 2; paper 0.5)"),
    "members": (int, "of the ensemble, at most (3)"),
    "patience": (int, "default only: stop after so many generations without gain (6; 0 never)"),
    "anchors": (int, "default only: 0 seeks no word at a fixed distance from the ends (1)"),
    "selection": (float, "paper only: the strength of Boltzmann selection (0.3)"),
    "crossover": (float, "paper only: the chance that two parents swap blocks (0.5)"),
    "mutation": (float, "paper only: the chance that a child mutates (0.5)"),
    "within": (int, "paper only: the distance D of the label priors (80)"),
}
_SHARED = ("motifs", "jaspar", "discover", "cv", "folds", "seed", "threads")


def add_commands(commands: options.Commands) -> None:
    parser = options.add_command(commands, "learn hmm", learn_hmm)
    learning.add_learning(parser)
    add = parser.add_argument_group("search").add_argument
    add("--method", choices=("default", "paper"), default="default", help="paper: Won et al. 2008")
    for name, (kind, text) in _SEARCH.items():
        add(f"--{name}", type=kind, metavar="N" if kind is int else "X", help=text)
    add("--checkpoint", metavar="FILE", help="save each generation here, and go on from it")


def learn_hmm(arguments: Namespace) -> int:
    """evolve an ensemble of block HMMs"""
    from crmlang.api import learn_hmm as api
    from crmlang.cli.progress import Bar
    from crmlang.cluster import cluster_executor

    learning.refuse_without_folds(arguments, "roc")
    given = options.picked(arguments, *_SEARCH, *_SHARED, "method", "checkpoint")
    with cluster_executor(arguments.scheduler) as executor, Bar() as bar:
        given |= {"executor": executor, "progress": bar.update, **learning.inputs_of(arguments)}
        learned = api.learn_hmm(arguments.pos, arguments.neg, **given)
    return learning.write_learned(learned, arguments)
