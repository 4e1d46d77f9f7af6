"""Tables for a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from crmlang.diagnostics import printable
from crmlang.io.table import Labels, Table
from crmlang.io.writers import render
from crmlang.wording import counted

SHOWN_ROWS = 200


def show_table(table: Table, total: int) -> None:
    """The first rows of a result with `total` rows in all."""
    shown = table.head(SHOWN_ROWS)
    header, *rows = render(shown, "tsv").decode(errors="replace").split("\n")[:-1]
    caption = counted(total, "row")
    if total > len(shown):
        caption = f"first {len(shown)} of {caption}; pipe the output or use -o for all"
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    names = header.split("\t")
    for name in names:
        is_text = isinstance(table.columns.get(name), Labels | None)
        grid.add_column(name, justify="left" if is_text else "right", overflow="fold")
    for row in rows:
        cells = dict(zip(names, map(printable, row.split("\t")), strict=True))
        if "sites" in cells:
            cells["sites"] = cells["sites"].replace(",", "\n")
        grid.add_row(*map(Text, cells.values()))
    console = Console()
    console.print(grid)
    console.print(caption, style="dim", highlight=False)
