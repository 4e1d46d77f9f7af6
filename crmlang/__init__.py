"""A text language for gene-regulatory DNA.

>>> import crmlang
>>> spec = crmlang.loads('motif EBOX = iupac "CANNTG"\\ncrm pair {\\nsite e = 2 of EBOX\\n}')
>>> [(match.start, match.end) for match in spec.scan("ttCACGTGaaCAGCTGtt")]
[(2, 16)]
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crmlang.api.comparing import diff
    from crmlang.api.discovery import Discovery, discover
    from crmlang.api.fitting import fit
    from crmlang.api.grammars import grammar
    from crmlang.api.learn_crm import learn_crm
    from crmlang.api.learn_hmm import learn_hmm
    from crmlang.api.learning import Learned
    from crmlang.api.pictures import draw, svg
    from crmlang.api.reports import write_report
    from crmlang.api.sampling import sample
    from crmlang.api.spec import Spec
    from crmlang.api.text import check, dump, dumps, fmt, load, load_motifs, loads
    from crmlang.api.workbench import assess, explain, variants
    from crmlang.diagnostics import CrmError, Diagnostic
    from crmlang.io.table import Table

__version__ = "0.1.1"
__all__ = [
    "CrmError",
    "Diagnostic",
    "Discovery",
    "Learned",
    "Spec",
    "Table",
    "assess",
    "check",
    "diff",
    "discover",
    "draw",
    "dump",
    "dumps",
    "explain",
    "fit",
    "fmt",
    "grammar",
    "learn_crm",
    "learn_hmm",
    "load",
    "load_motifs",
    "loads",
    "sample",
    "svg",
    "variants",
    "write_report",
]

# A name's module is imported on first use, so that a call loads no more than it needs.
_HOMES = {
    "api.comparing": ["diff"],
    "api.discovery": ["Discovery", "discover"],
    "api.fitting": ["fit"],
    "api.grammars": ["grammar"],
    "api.learn_crm": ["learn_crm"],
    "api.learn_hmm": ["learn_hmm"],
    "api.learning": ["Learned"],
    "api.pictures": ["draw", "svg"],
    "api.reports": ["write_report"],
    "api.sampling": ["sample"],
    "api.spec": ["Spec"],
    "api.text": ["check", "dump", "dumps", "fmt", "load", "load_motifs", "loads"],
    "api.workbench": ["assess", "explain", "variants"],
    "diagnostics": ["CrmError", "Diagnostic"],
    "io.table": ["Table"],
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"crmlang.{home}"), name)
    raise AttributeError(f"module 'crmlang' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
