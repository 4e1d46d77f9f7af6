"""The language server, in its own process, through pygls's client."""

import asyncio
import random
import sys

import pytest
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from crmlang.editor.analysis import Analysis
from crmlang.editor.completion import suggestions
from crmlang.editor.hover import describe
from tests.generate import mutated

SPEC = """motif EBOX = iupac "CANNTG"
motif GATA = jaspar "MA0035.4" where p <= 1e-3

crm pair {
  site a = EBOX
  site b = GATA
  a within 80bp of b
}

hmm walk {
  block bg = loop 1
  block a = pssm EBOX
  start -> bg
  bg -> a
  a -> bg
}

ensemble all {
  walk
}
"""


class Editor:
    def __init__(self, loop):
        self.loop, self.client, self.published = loop, LanguageClient("test", "1"), asyncio.Queue()
        self.client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(
            lambda params: self.published.put_nowait(params)
        )
        self.wait(self.client.start_io(sys.executable, "-m", "crmlang", "lsp"))
        self.ask("initialize", types.InitializeParams(types.ClientCapabilities()))

    def wait(self, work):
        return self.loop.run_until_complete(asyncio.wait_for(work, 60))

    def ask(self, method, params):
        return self.wait(getattr(self.client, f"{method}_async")(params))

    def tell(self, method, params):
        async def send():
            getattr(self.client, method)(params)

        self.wait(send())

    def problems(self, uri, version=None):
        while True:
            params = self.wait(self.published.get())
            if params.uri == uri and version in (None, params.version):
                return list(params.diagnostics)

    def open(self, uri, text):
        self.document = types.TextDocumentIdentifier(uri)
        item = types.TextDocumentItem(uri, "crmlang", 1, text)
        self.tell("text_document_did_open", types.DidOpenTextDocumentParams(item))
        return self.problems(uri)

    def edit(self, text, version):
        document = types.VersionedTextDocumentIdentifier(version, self.document.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.tell("text_document_did_change", types.DidChangeTextDocumentParams(document, [change]))

    def at(self, request, uri, marked):
        """Opens the text and asks at its `$`."""
        above = marked.partition("$")[0].split("\n")
        self.open(uri, marked.replace("$", ""))
        position = types.Position(len(above) - 1, len(above[-1].encode("utf-16-le")) // 2)
        params = getattr(types, f"{request.title()}Params")(self.document, position)
        return self.ask(f"text_document_{request}", params)

    def formatted(self):
        params = types.DocumentFormattingParams(self.document, types.FormattingOptions(4, True))
        return self.ask("text_document_formatting", params)


@pytest.fixture(scope="module")
def editor():
    loop = asyncio.new_event_loop()
    editor = Editor(loop)
    yield editor
    editor.ask("shutdown", None)
    editor.tell("exit", None)
    editor.wait(editor.client.stop())
    loop.close()


@pytest.fixture
def uri(tmp_path):
    return (tmp_path / "my spec é.crm").as_uri()


def corners(where):
    return where.start.line, where.start.character, where.end.character


def test_diagnostics_follow_edits_and_end_with_the_document(editor, uri):
    assert editor.open(uri, SPEC) == []
    editor.edit(SPEC.replace("b = GATA", "b = GATTA"), 2)
    (problem,) = editor.problems(uri, 2)
    assert (problem.code, corners(problem.range)) == ("unknown-motif", (5, 11, 16))
    assert problem.severity == types.DiagnosticSeverity.Error
    assert "did you mean 'GATA'" in problem.message
    editor.tell("text_document_did_close", types.DidCloseTextDocumentParams(editor.document))
    assert editor.problems(uri) == []


def test_the_last_of_a_burst_of_edits_is_checked(editor, uri):
    editor.open(uri, SPEC)
    for version in range(2, 30):
        editor.edit(SPEC + "nonsense\n" * (version % 3), version)
    assert [problem.code for problem in editor.problems(uri, 29)] == ["syntax"] * 2


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_columns_are_in_the_clients_units(editor, uri, newline):
    text = '# a\fb\nmotif \U0001d400 = iupac "CAXG"\n'.replace("\n", newline)
    (problem,) = editor.open(uri, text)
    assert corners(problem.range) == (1, 17, 23)


def test_a_used_files_problem_shows_on_its_use_line_until_it_is_saved(editor, uri, write):
    write("fine.crm", "")
    library = write("lib/m.crm", 'motif M = iupac "AXG"\n')
    (problem,) = editor.open(uri, 'use "fine.crm"\nuse "lib/m.crm"\n')
    assert corners(problem.range) == (1, 4, 15)
    assert problem.related_information[0].location.uri == library.as_uri()
    library.write_text('motif M = iupac "ACG"\n')
    saved = types.TextDocumentIdentifier(library.as_uri())
    editor.tell("text_document_did_save", types.DidSaveTextDocumentParams(saved))
    assert editor.problems(uri) == []


def test_a_document_with_no_file(editor):
    (problem,) = editor.open("untitled:Untitled-1", "crm x {\n}\n")
    assert problem.code == "no-site"


def test_formatting(editor, uri):
    editor.open(uri, SPEC.replace("  ", "").replace(" = ", "="))
    (edit,) = editor.formatted()
    assert edit.new_text == SPEC
    assert edit.range.end.line >= SPEC.count("\n")
    editor.open(uri, SPEC)
    assert not editor.formatted()
    editor.open(uri, SPEC + "crm {")
    assert editor.formatted() is None


@pytest.mark.parametrize(
    ("line", "typed", "offered"),
    [
        ("site b = GATA", "site b = G$", "EBOX GATA"),
        ("site b = GATA", "site b = GATA | $", "EBOX GATA"),
        ("site b = GATA", "site b = GATA $", "strand"),
        ("site b = GATA", "site $", ""),
        ("a within 80bp of b", "a within 80$", "bp kb of"),
        ("a within 80bp of b", "a within 80bp of $", "a b module tss"),
        ("a within 80bp of b", "a $", "before opposite same within"),
        ("a within 80bp of b", "a same strand as $", "a b"),
        ("a within 80bp of b", "not upstream: $", "EBOX GATA"),
        ("a within 80bp of b", "$", "a b module tss either not score site span"),
        ("a within 80bp of b", "# a $", ""),
        ("bg -> a", "bg -> $", "bg a end"),
        ("pssm EBOX", "pssm $", "EBOX GATA"),
        ("pssm EBOX", "$", "jump linear loop pssm zero"),
        ("  walk\n", "  walk versus w$\n", "walk"),
        ("where p <= 1e-3", "where $", "mismatches p relative score"),
        ('"CANNTG"', '"CAN$NTG"', ""),
        ("\nhmm", "$\nhmm", "background crm crmlang ensemble hmm motif use"),
    ],
)
def test_completion(editor, uri, line, typed, offered):
    items = editor.at("completion", uri, SPEC.replace(line, typed))
    assert [item.label for item in items] == offered.split()


def test_completion_replaces_the_whole_unfinished_name(editor, uri):
    text = 'motif Oct-4 = iupac "ATGC"\ncrm c {\nsite a = Oct-$'
    (item,) = editor.at("completion", uri, text)
    assert (item.text_edit.new_text, corners(item.text_edit.range)) == ("Oct-4", (2, 9, 13))


@pytest.mark.parametrize(
    ("plain", "marked", "target"),
    [
        ("b = GATA", "b = GA$TA", (1, 6, 10)),
        ("a within", "$a within", (4, 7, 8)),
        ("bg -> a", "bg -> a$", (11, 8, 9)),  # the block, not the site of the same name
        ("pssm EBOX", "pssm E$BOX", (0, 6, 10)),
        ("  walk\n", "  wa$lk\n", (9, 4, 8)),
        ("80bp", "8$0bp", None),
    ],
)
def test_definition(editor, uri, plain, marked, target):
    found = editor.at("definition", uri, SPEC.replace(plain, marked))
    assert (found and (found.uri, corners(found.range))) == (target and (uri, target))


def test_definition_in_a_used_file(editor, uri, write):
    library = write("lib.crm", '\nmotif M = iupac "ACG"\n').as_uri()
    found = editor.at("definition", uri, 'use "lib.crm"\ncrm c {\nsite a = $M\n}\n')
    assert (found.uri, corners(found.range)) == (library, (1, 6, 7))
    assert editor.at("definition", uri, 'use "li$b.crm"\n').uri == library


def test_hover_gives_consensus_and_cutoff_despite_other_errors(editor, uri):
    text = editor.at("hover", uri, SPEC.replace("b = GATA", "b = $GATA") + "oops").contents.value
    assert "JASPAR MA0035.4 GATA1" in text
    assert "CTAATCT" in text
    assert "p <= 1e-3" in text
    text = editor.at("hover", uri, SPEC.replace("a within", "$a within")).contents.value
    assert "site a = EBOX" in text
    assert "mismatches <= 0 (default): 8.00 of at most 8.00 bits" in text
    assert f"{2e6 / 4**4:,.0f} hits a Mb" in text


@pytest.mark.parametrize("cutoff", ["p <= 0", "p <= -1", "mismatches <= 99", "relative >= 7"])
def test_hover_on_a_bad_cutoff(editor, uri, cutoff):
    found = editor.at("hover", uri, f'motif $M = iupac "ACGT" where {cutoff}\n')
    assert "not valid" in found.contents.value


def test_half_written_specs_never_raise():
    rng, answers = random.Random(1), 0
    for _ in range(60):
        analysis = Analysis(mutated(rng, SPEC), "x.crm")
        for _ in range(20):
            line = rng.randint(1, len(analysis.lines))
            column = rng.randint(1, len(analysis.lines[line - 1]) + 1)
            answers += len(suggestions(analysis, line, column)[1])
            if found := analysis.name_at(line, column):
                assert found[1].name in describe(found[1], analysis)
    assert answers
