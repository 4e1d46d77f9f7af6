"""JASPAR matrices, offline, from the databases that pyjaspar ships.

They are read with sqlite3: importing pyjaspar loads Biopython and numpy, which `check` avoids.
"""

import sqlite3
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from crmlang.diagnostics import error, suggest
from crmlang.io.motif_files import MotifEntry
from crmlang.model.background import BASES
from crmlang.model.motif import Matrix

_LATEST = "SELECT ID, BASE_ID, MAX(CAST(VERSION AS INTEGER)), NAME FROM MATRIX WHERE {} GROUP BY 2"


def find(key: str) -> list[MotifEntry]:
    """The matrix with this versioned id, or the latest version of each with this id or name."""
    base, _, version = key.rpartition(".")
    exact = _LATEST.format("BASE_ID = ? COLLATE NOCASE AND CAST(VERSION AS TEXT) = ?")
    for release in _releases() if version.isdigit() else ():
        if found := _entries(release, exact, base, version):
            return found
    loose = _LATEST.format("?1 COLLATE NOCASE IN (BASE_ID, NAME) AND COLLECTION = 'CORE'")
    return _entries(_releases()[0], loose, key)


def collection(taxon: str | None = None) -> list[MotifEntry]:
    """The latest version of each CORE matrix of a taxon, or of all, in the order of their ids."""
    release = _releases()[0]
    if taxon is None:
        return _entries(release, _LATEST.format("COLLECTION = 'CORE'"))
    members = "SELECT ID FROM MATRIX_ANNOTATION WHERE TAG = 'tax_group' AND VAL = ? COLLATE NOCASE"
    sql = _LATEST.format(f"COLLECTION = 'CORE' AND ID IN ({members})")
    if found := _entries(release, sql, taxon):
        return found
    listed = "SELECT DISTINCT VAL FROM MATRIX_ANNOTATION JOIN MATRIX USING (ID) WHERE {} ORDER BY 1"
    rows = _query(release, listed.format("TAG = 'tax_group' AND COLLECTION = 'CORE'"))
    taxa = [name for (name,) in rows]
    hint = suggest(taxon, taxa, f"it has {', '.join(taxa)}")
    raise error("unknown-taxon", f"JASPAR has no taxon '{taxon}'", hint=hint)


def names() -> list[str]:
    return [name for (name,) in _query(_releases()[0], "SELECT DISTINCT NAME FROM MATRIX")]


@cache
def _releases() -> list[Path]:
    """Newest first. A versioned id has the same numbers in every release that has it."""
    package = find_spec("pyjaspar")
    if package is None or package.origin is None:
        raise error("missing-package", "JASPAR needs pyjaspar", hint="pip install pyjaspar")
    return sorted(Path(package.origin).with_name("data").glob("JASPAR*.sqlite"), reverse=True)


@cache
def _database(release: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{release.as_uri()}?immutable=1", uri=True, check_same_thread=False)


def _query(release: Path, sql: str, *values: object) -> list[Any]:
    return _database(release).execute(sql, values).fetchall()


def _entries(release: Path, sql: str, *values: str) -> list[MotifEntry]:
    found = _query(release, sql, *values)
    columns: dict[int, dict[int, dict[str, float]]] = {int(row[0]): {} for row in found}
    if found:
        data = (
            f"SELECT ID, col, row, val FROM MATRIX_DATA WHERE ID IN ({','.join('?' * len(found))})"
        )
        for matrix, position, base, count in _query(release, data, *(row[0] for row in found)):
            columns[int(matrix)].setdefault(int(position), {})[base] = float(count)
    return [
        MotifEntry(f"{base}.{version}", name, _counts(columns[int(matrix)]))
        for matrix, base, version, name in found
    ]


def _counts(columns: dict[int, dict[str, float]]) -> Matrix:
    return Matrix("counts", tuple(tuple(columns[at][b] for b in BASES) for at in sorted(columns)))
