"""Deciding from the start of a text file what its symbols are: characters, words or cells."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from statistics import median

from verified_spectral.common.errors import InputError
from verified_spectral.formats.data.columns import EMPTY_CELLS
from verified_spectral.formats.data.symbols import SYMBOLS_PER_LINE, Vocabulary, is_float
from verified_spectral.formats.options import chosen
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import DELIMITERS, QUOTED, TABLE_SUFFIXES, Row, Table
from verified_spectral.formats.text import is_numbering, listed, shape

SYMBOL_MODES = ("auto", "words", "characters")

_GAPS = " \t\v\f,"
# A line of 30 characters is a run of symbols. One of 4 is too, if no line repeats.
_PLAINLY_TEXT, _LIKELY_TEXT = 30, 4
_WORDS_IN_A_NAME = 6
_LONGEST_ROW = 100_000
_QUOTED_SYMBOL = re.compile(rf"(?<![^\s,;]){QUOTED.pattern}(?![^\s,;])")
# Excel's "sep=;" and Markdown's fence count as comments. "#..#" does not: it has no space.
_COMMENTS = re.compile(r'(\s*+(#\S*+[ \t].*|"?sep=.*|```.*)\n)*')
_AS_SIMULATED = re.compile(rf"(([^\s,;]+ ){{{SYMBOLS_PER_LINE - 1}}}[^\s,;]+\n)+.*\n?")


@dataclass
class Layout:
    # "characters", "words", "cells" (which may hold spaces) or "fasta".
    symbols: str
    separators: str = "\n" + _GAPS
    is_chosen: bool = False
    # The number of lines at the top that are no data.
    skipped_lines: int = 0
    notices: list[str] = field(default_factory=list)


def find_layout(source: Source, vocabulary: Vocabulary, symbols: str) -> Layout | Table:
    """The layout, or the table whose columns must be chosen. `symbols` is the user's choice."""
    comments = _COMMENTS.match(source.head) if "#" not in vocabulary.index else None
    comment = comments[0] if comments else ""
    bare, skipped = _QUOTED_SYMBOL.sub('"', source.head[len(comment) :]), comment.count("\n")
    if chosen().names_columns:
        return _table(source, skipped)
    lines = bare.strip().split("\n")
    is_lone_row = len(lines) == 1 and source.suffix in TABLE_SUFFIXES and symbols == "auto"
    has_rows = len(lines) > 1 and max(map(len, lines)) < _LONGEST_ROW
    layout: Layout | Table
    if symbols == "characters":
        gaps = "".join(gap for gap in _GAPS if gap not in vocabulary.index)
        layout = Layout(symbols, "\n" + gaps, is_chosen=True)
    elif is_lone_row and (mark := re.search("[\t;,]", bare)):
        layout = Layout("cells", "\n" + mark[0])
    elif has_rows and not _AS_SIMULATED.fullmatch(bare):
        layout = _below_titles(_table(source, skipped), bare, vocabulary, symbols)
    else:
        layout = _as_text(bare, vocabulary, symbols)
    if comment and isinstance(layout, Layout):
        layout.skipped_lines = max(layout.skipped_lines, skipped)
        layout.notices.append("Skipped the comments at the top of the file.")
    return layout


def _below_titles(table: Table, bare: str, vocabulary: Vocabulary, symbols: str) -> Layout | Table:
    is_csv = table.source.suffix in TABLE_SUFFIXES and table.delimiter != " "
    titles = _titles(table.top, vocabulary, is_csv and table.width == 1 and symbols == "auto")
    found = _by_rows(table, titles, vocabulary, is_csv) if symbols == "auto" else None
    if isinstance(found, Table):
        return found
    if not titles:
        layout = found or _as_text(bare, vocabulary, symbols)
        if symbols == "auto" and table.width == 1 and table.top and table.top[0].cells == ("0",):
            layout.notices.append(
                "Read the first 0 as a symbol. If pandas wrote it as a header, give --column 0."
            )
        return layout
    top, last = listed(row.text for row in table.top[:titles]), table.top[titles - 1].line
    if symbols == "words":
        layout = _as_text(bare, vocabulary, symbols)
        layout.notices.append(f"Read {top} as symbols, though it may be a header.")
        return layout
    layout = found or _as_text(bare.split("\n", last - table.skipped)[-1], vocabulary, symbols)
    layout.notices.append(f"Skipped {top} as a header; --symbols words keeps it.")
    return replace(layout, skipped_lines=last)


def _table(source: Source, skipped: int) -> Table:
    """In a .csv file spaces belong to a cell, unless most cells would be no names."""

    def is_no_name(row: Row) -> bool:
        words = [shape(word) for word in QUOTED.sub("_", row.text).split()]
        return len(words) > _WORDS_IN_A_NAME or 1 < len(words) == len("".join(words))

    if source.suffix in TABLE_SUFFIXES:
        table = Table(source, DELIMITERS, ",", skipped)
        if table.width > 1:
            return table
        is_numbered = is_numbering(
            [row.text.split()[0] for row in table.top[1:] if " " in row.text]
        )
        if not is_numbered and 2 * sum(map(is_no_name, table.top)) <= len(table.top):
            return Table(source, ",", ",", skipped)
    return Table(source, DELIMITERS, " ", skipped)


def _titles(rows: list[Row], vocabulary: Vocabulary, is_column: bool) -> int:
    """The number of rows at the top whose words, unlike the rest, occur nowhere else."""
    cells = Counter(cell for row in rows for cell in row.cells if cell)
    shapes = Counter(shape(cell) for cell in cells.elements())

    def is_apart(cell: str) -> bool:
        # pandas and R head a column without a name by 0 and by x.
        alike = cells[cell] if is_column and cell == "0" else shapes[shape(cell)]
        may_be_name = is_column or len(cell) > 1 or cell in "0x"
        return alike == 1 and may_be_name and vocabulary.match(cell) is None

    count = 0
    for row in rows[: min(5, len(rows) - 1)]:
        words = [cell for cell in row.cells if cell and not (cell.isdecimal() and row.cells[1:])]
        if 2 * sum(map(is_apart, words)) <= len(words):
            break
        count += 1
        if " " not in row.text.strip() and rows[count].line == row.line + 1:
            break
    rest = [cell for row in rows[count:] for cell in row.cells if cell]
    if vocabulary.is_open:
        is_clear = 2 * len(set(map(shape, rest))) <= len(rest)
    else:
        is_clear = 2 * sum(vocabulary.match(cell) is not None for cell in rest) > len(rest)
    if count and is_column and vocabulary.is_open and not is_clear:
        raise InputError(
            f"{rows[0].text!r:.40} may be a header or a symbol; give --column with that name if it "
            "is a header, or else --column 1, or --symbols characters if symbols are run together",
            place=rows[0].place,
        )
    return count if is_clear else 0


def _by_rows(
    table: Table, titles: int, vocabulary: Vocabulary, is_csv: bool
) -> Layout | Table | None:
    """Columns, or a symbol a line; None if the rows are only the lines of a running text."""
    rows = [row.cells for row in table.top[titles:]]
    if table.width == 1 and is_csv:
        return Layout("cells", "\n")
    if len(rows) > 2 and table.width > 1 and all(map(_is_one_hot, rows)):
        raise InputError(
            "its rows look one-hot; write the number of each row's column instead, or give "
            "--symbols words if the symbols are 0 and 1"
        )
    if is_csv:
        return table
    names, words = {" ".join(row) for row in rows}, {word for row in rows for word in row}
    widths = {len(row) for row in rows[:-1]}
    if vocabulary.is_open:
        are_names = len(widths) > 1 and len(names) <= min(len(words), len(rows) / 2)
    else:
        are_names = names <= vocabulary.index.keys() and not words <= vocabulary.index.keys()
    if are_names and table.delimiter == " " and max(widths, default=0) <= _WORDS_IN_A_NAME:
        notice = "Read each line as one symbol; --symbols words would split them."
        return Layout("cells", "\n", notices=[notice])
    return table if table.width > 1 and len(names) > 1 and _has_columns(table, titles) else None


def _has_columns(table: Table, titles: int) -> bool:
    """In a running text, the same symbols recur on every line and in every position of a line."""
    first, *rows = (row.cells for row in table.top[titles:])
    is_counted = len(first) > _WORDS_IN_A_NAME and is_numbering(re.findall(r"\d+", " ".join(first)))
    if is_counted and 2 * len(set(rows[0])) <= len(first):
        return True
    # The last line may be a footer.
    if len(rows) > _WORDS_IN_A_NAME and is_numbering([row[0] for row in rows[:-1]]):
        return True
    body = [row for row in rows if len(row) == table.width]
    if len(body) < max(3, 0.8 * len(rows)):
        return False
    if titles and len(table.top[titles - 1].cells) in (table.width, table.width - 1):
        return True
    columns = list(zip(*body, strict=True))
    homes = Counter(cell for column in columns for cell in set(column))
    recurs = any(2 * len(set(column)) <= len(body) for column in columns)
    own = (sum(homes[cell] == 1 for cell in column if cell) for column in columns)
    return any(map(is_numbering, columns)) or (recurs and 4 * max(own) > 3 * len(body))


def _is_one_hot(cells: tuple[str, ...]) -> bool:
    bits = [re.sub(r"[.,]0*(e\+0+)?$", "", cell.lower()) for cell in cells]
    others = [bit for bit in bits if bit not in ("0", "false")]
    return len(cells) > 1 and others in (["1"], ["true"])


def _as_text(bare: str, vocabulary: Vocabulary, symbols: str) -> Layout:
    """Words or characters. In `bare`, one quotation mark stands for each quoted symbol."""
    layout = Layout("words")
    # Spreadsheets in much of Europe separate cells by semicolons.
    if ";" in bare and not any(";" in symbol for symbol in vocabulary.index):
        layout.separators += ";"
        layout.notices.append("Read semicolons as separators.")
    if re.search(r"[^\s,;][ \t]*([,;][ \t]*){2,}+[^\s,;]", bare):
        layout.notices.append(EMPTY_CELLS)
    lines = [line for text in bare.split("\n") if (line := text.strip(layout.separators))]
    if len(lines) > 1 and all(re.search(r"[,;\t]", line) for line in lines[-3:]):
        layout.notices.append("Read the table's cells row after row, as one trajectory.")
    is_unbroken = '"' not in lines and set("".join(lines)).isdisjoint(layout.separators)
    if symbols == "auto" and is_unbroken and any(len(line) > 1 for line in lines):
        decide = _by_shape if vocabulary.is_open else _by_alphabet
        layout.symbols = "characters" if decide(lines, vocabulary, layout.notices) else "words"
    return layout


def _by_alphabet(lines: list[str], vocabulary: Vocabulary, notices: list[str]) -> bool:
    """Whether lines without separators are runs of characters, given the alphabet."""
    lengths = set(map(len, vocabulary.index))
    if 1 not in lengths:
        return False
    if 2 * sum(vocabulary.match(line) is not None for line in lines) > len(lines):
        if all(character in vocabulary.index for character in "".join(lines)):
            notices.append("Read each line as one symbol; --symbols characters would split them.")
        return False
    if lengths != {1}:
        notices.append("No line has a separator, so each character was read as a symbol.")
    return True


def _by_shape(lines: list[str], _: Vocabulary, notices: list[str]) -> bool:
    """Whether lines without separators are runs of characters, with no alphabet to go by."""
    if all(map(is_float, lines)):
        return False
    width = len(lines[0])
    is_wrapped = all(len(line) == width for line in lines[:-1]) and len(lines[-1]) <= width
    if len(lines) == 1 or (is_wrapped and width >= _PLAINLY_TEXT):
        return True
    all_differ = len(set(lines)) == len(lines)
    if median(map(len, lines[:-1])) >= _PLAINLY_TEXT or (
        all_differ and is_wrapped and width >= _LIKELY_TEXT
    ):
        notices.append("Read each character as a symbol; --symbols words reads a symbol a line.")
        return True
    # Runs of characters would show most arrangements of them; words keep to a few.
    characters, lengths = set("".join(lines)), set(map(len, lines))
    could_be_runs = len(lengths) == 1 and len(characters) ** width <= 2 * len(set(lines))
    if 2 * len(set(lines)) <= len(lines) and not could_be_runs:
        return False
    raise InputError(
        f"no line has a separator, and lines such as {listed(dict.fromkeys(lines), 3)} can be read "
        "in two ways; choose --symbols words (a symbol a line) or --symbols characters"
    )
