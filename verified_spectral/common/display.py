"""Users' text made safe to show, and the small tables that notebooks display."""

import html
import re
from collections.abc import Iterable, Sequence

# A table shows at most this many rows, and a matrix this many states.
MOST_SHOWN = 12

_LEFT = ' style="text-align: left"'


def printable(text: str) -> str:
    """Users' names may hold control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


class Table:
    """Headings and rows of plain text, under a caption."""

    def __init__(
        self, headings: Sequence[object], rows: Iterable[Sequence[object]], caption: str = ""
    ) -> None:
        self.headings, self.rows, self.caption = headings, list(rows), caption


def card(sentence: str, *tables: Table, notes: Iterable[str] = ()) -> str:
    """What `_repr_html_` returns: the answer, then tables side by side, then notes."""
    shown = "".join(_table(table) for table in tables if table.rows)
    remarks = "".join(f"<p><small>{_text(note)}</small></p>" for note in notes)
    layout = "display: flex; flex-wrap: wrap; gap: 0 2em; align-items: flex-start"
    return f'<div><p>{_text(sentence)}</p><div style="{layout}">{shown}</div>{remarks}</div>'


def _table(table: Table) -> str:
    def row(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(f"<{tag}{_LEFT}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"

    caption = f'<caption style="caption-side: top">{_text(table.caption)}</caption>'
    body = "".join(row("td", cells) for cells in table.rows)
    return (
        f'<table style="margin: 0 0 1em">{caption if table.caption else ""}'
        f"<thead>{row('th', table.headings)}</thead><tbody>{body}</tbody></table>"
    )


def _text(value: object) -> str:
    # A notebook typesets whatever stands between $ or \( signs, unless a tag divides them.
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(printable(str(value))))
