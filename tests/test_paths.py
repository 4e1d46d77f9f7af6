"""No command loses a file, or finds out at its end that it cannot write."""

import argparse
from itertools import permutations

import pytest

from crmlang.cli import paths
from crmlang.cli.main import build_parser

FILES = {"FILE", "SPEC", "SEQS", "MOTIFS", "FASTA", "BED", "OLD", "NEW"}


def commands(parser, words=()):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from commands(inner, (*words, name))
    yield words, [action for action in parser._actions if action.metavar in FILES]


WRITING = {
    " ".join(words): actions
    for words, actions in commands(build_parser())
    if any(action.dest == "output" for action in actions)
}


def command_line(command, **files):
    """Every file argument that must be given, or is in `files`."""
    words = command.split()
    for action in sorted(WRITING[command], key=lambda action: bool(action.option_strings)):
        if action.dest in files or (action.required and action.nargs != "*"):
            words += [*action.option_strings[:1], files.get(action.dest, action.dest)]
    return words


@pytest.fixture(autouse=True)
def in_a_fresh_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", WRITING)
def test_no_output_replaces_another_file_of_the_command(command, cli, write):
    names = [action.dest for action in WRITING[command]]
    assert set(names) <= {*paths.INPUTS, *paths.OUTPUTS}
    kept = write("kept", "precious")
    for output, other in permutations(names, 2):
        if output in paths.OUTPUTS:
            done = cli(*command_line(command, **{output: "kept", other: "./kept"}))
            cause = "a file each" if other in paths.OUTPUTS else "would replace the input"
            assert (done.status, cause in done.err) == (2, True), (output, other)
    assert kept.read_text() == "precious"


@pytest.mark.parametrize("command", WRITING)
def test_an_output_that_cannot_be_written_is_refused_first(command, cli):
    assert "folder does not exist" in cli(*command_line(command, output="missing/out")).err
    assert "it is a folder" in cli(*command_line(command, output=".")).err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("scan - -", "only one input can be standard input"),
        ("variants s --vcf - --genome -", "only one input can be standard input"),
        ("sample s --truth -", "--output and --truth need a file each"),
        ("learn hmm --pos p -o s --checkpoint -", "--checkpoint needs a file"),
        ("learn hmm --pos p --roc r", "--roc needs --cv"),
        ("learn crm --pos p --scheduler s", "--scheduler needs --cv"),
    ],
)
def test_options_that_do_not_go_together(words, cause, cli):
    done = cli(*words.split())
    assert (done.status, cause in done.err) == (2, True)
