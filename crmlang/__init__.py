"""A text language for gene-regulatory DNA.

>>> import crmlang
>>> spec = crmlang.loads('motif EBOX = iupac "CANNTG"\\ncrm pair {\\nsite e = 2 of EBOX\\n}')
>>> [(match.start, match.end) for match in spec.scan("ttCACGTGaaCAGCTGtt")]
[(2, 16)]
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from crmlang.api.spec import Spec
    from crmlang.api.text import check, dump, dumps, fmt, load, load_motifs, loads
    from crmlang.diagnostics import CrmError, Diagnostic
    from crmlang.io.table import Table

__version__ = "0.1.0"
__all__ = [
    "CrmError",
    "Diagnostic",
    "Spec",
    "Table",
    "check",
    "dump",
    "dumps",
    "fmt",
    "load",
    "load_motifs",
    "loads",
]

# Searched in this order, lightest first, so that a name loads no more than it needs.
_HOMES = ("diagnostics", "api.text", "io.table")


def __getattr__(name: str) -> object:
    for home in _HOMES if name in __all__ else ():
        if found := getattr(import_module(f"crmlang.{home}"), name, None):
            return found
    raise AttributeError(f"module 'crmlang' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
