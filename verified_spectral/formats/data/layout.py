"""Deciding from the start of a text file what its symbols are: characters, words or cells."""

import re
from dataclasses import dataclass, field
from statistics import median

from verified_spectral.common.errors import InputError
from verified_spectral.formats.data.columns import (
    EMPTY_CELLS,
    LONE_ZERO,
    WITH_SPACES,
    count_headings,
    require_repeats,
)
from verified_spectral.formats.data.symbols import SYMBOLS_PER_LINE, Vocabulary, is_float
from verified_spectral.formats.options import chosen
from verified_spectral.formats.source import Source
from verified_spectral.formats.tables import DELIMITERS, QUOTED, TABLE_SUFFIXES, Table, own_columns
from verified_spectral.formats.text import is_numbering, listed, recur, shape

SYMBOL_MODES = ("auto", "words", "characters")

_GAPS = " \t\v\f,"
# A line of 30 characters is a run of symbols. One of 4 is too, if no line repeats.
_PLAINLY_TEXT, _LIKELY_TEXT = 30, 4
_WORDS_IN_A_NAME = 6
_LONGEST_ROW = 100_000
_QUOTED_SYMBOL = re.compile(rf"(?<![^\s,;]){QUOTED.pattern}(?![^\s,;])")
# Excel's "sep=;" and Markdown's fence count as comments. "#..#" does not: it has no space.
_COMMENTS = re.compile(r'(\s*+(#\S*+[ \t].*|"?sep=.*|```.*)\n)*')
_SIMULATED = re.compile(rf"(([^\s,;]+ ){{{SYMBOLS_PER_LINE - 1}}}[^\s,;]+\n)+.*\n?")


@dataclass
class Layout:
    # "characters", "words", "cells" (of a lone row, which may hold spaces) or "fasta".
    symbols: str
    separators: str = "\n" + _GAPS
    is_chosen: bool = False
    # The number of lines at the top that are no data.
    skipped_lines: int = 0
    notices: list[str] = field(default_factory=list)


def find_layout(source: Source, vocabulary: Vocabulary, symbols: str) -> Layout | Table:
    """The layout of a running text, or else a table. `symbols` is the user's choice."""
    comments = _COMMENTS.match(source.head) if "#" not in vocabulary.index else None
    comment = comments[0] if comments else ""
    bare, skipped = _QUOTED_SYMBOL.sub('"', source.head[len(comment) :]), comment.count("\n")
    notices = ["Skipped the comments at the top of the file."] if comment else []
    lines, is_csv = bare.strip().split("\n"), source.suffix in TABLE_SUFFIXES
    has_rows = len(lines) > 1 and max(map(len, lines)) < _LONGEST_ROW
    is_undecided = symbols == "auto" and not _SIMULATED.fullmatch(bare)
    if chosen().names_columns or (is_undecided and has_rows):
        table = Table(source, DELIMITERS, ",", skipped)
        if table.width == 1:
            if _are_names([row.text for row in table.top], vocabulary, is_csv):
                return Table(source, "", ",", skipped)
            table, is_csv = Table(source, "", " ", skipped), False
        # In plain text a first character is a symbol, but for R's x, and pandas's 0 above words.
        is_symbol = not is_csv and re.match(r'[^x0"]\n|0\n\d', bare)
        headings = 0 if is_symbol else count_headings(table, vocabulary)
        if chosen().names_columns or _has_columns(table, headings) or is_csv:
            return table
        if headings:
            raise _title_error(table.top[0].text)
        if table.width == 1 and lines[0] == "0":
            notices.append(LONE_ZERO)
    elif is_undecided and len(lines) == 1 and (mark := re.search("[\t;,]", bare)):
        cells = [cell.strip() for cell in bare.split(mark[0])]
        if " " in "".join(cells) and _are_names(cells, vocabulary, is_csv or recur(cells)):
            notices += [] if is_csv else [WITH_SPACES]
            return Layout("cells", "\n" + mark[0], skipped_lines=skipped, notices=notices)
    layout = _as_text(bare, vocabulary, symbols)
    layout.skipped_lines, layout.notices = skipped, notices + layout.notices
    return layout


def _title_error(line: str) -> InputError:
    return InputError(
        f"{line!r:.40} at the top seems to be a title. If it is, put '# ' in front; if it holds "
        "symbols, give --symbols words or --symbols characters"
    )


def _are_names(texts: list[str], vocabulary: Vocabulary, is_csv: bool) -> bool:
    """Whether each text is one symbol, spaces and all, and no run of shorter symbols."""
    words = [QUOTED.sub("_", text).split() for text in texts]
    if not is_csv and max(map(len, words), default=0) < 2:
        return False
    if not vocabulary.is_open:
        return 2 * sum(bool(vocabulary.match(text.strip(' "'))) for text in texts) > len(texts)
    has_index = is_numbering([row[0] for row in words[1:] if row[1:]])
    if has_index or 2 * sum(map(_is_run, words)) >= len(words):
        return False
    # Runs would show many arrangements of their words, and columns would keep to one width.
    are_few = recur(texts) and len(set(texts)) <= len({word for row in words for word in row})
    return is_csv or (are_few and len(set(map(len, words[1:-1]))) > 1)


def _is_run(words: list[str]) -> bool:
    """Too long or too repetitive for a name, or made of single letters and numbers."""
    if len(words) == 1:
        return len(words[0]) >= _PLAINLY_TEXT and words[0].isalnum()
    most = _WORDS_IN_A_NAME if len(set(words)) == len(words) else _WORDS_IN_A_NAME // 2
    return len(words) > most or all(len(shape(word)) == 1 for word in words)


def _has_columns(table: Table, headings: int) -> bool:
    """In a running text, the same symbols recur on every line and in every position of a line."""
    rows = [row.cells for row in table.top[headings:]]
    if len(rows) > 2 and all(map(_is_one_hot, rows)):
        raise InputError(
            "its rows look one-hot; write the number of each row's column instead, or give "
            "--symbols words if the symbols are 0 and 1"
        )
    # The last line may be a footer.
    if table.width > 1 and is_numbering([row[0] for row in rows[:-1]]):
        return True
    body = [row for row in rows if len(row) == table.width]
    if len(body) < 0.8 * len(rows):
        return False
    if headings and len(table.top[headings - 1].cells) in (table.width, table.width - 1):
        return True
    has_symbols = len(body) > 3 and any(map(recur, zip(*body, strict=True)))
    return table.width > 1 and len(set(body)) > 1 and has_symbols and bool(own_columns(body))


def _is_one_hot(cells: tuple[str, ...]) -> bool:
    bits = [re.sub(r"[.,]0*(e\+0+)?$", "", cell.lower()) for cell in cells]
    others = [bit for bit in bits if bit not in ("0", "false")]
    return len(cells) > 1 and others in (["1"], ["true"])


def _as_text(bare: str, vocabulary: Vocabulary, symbols: str) -> Layout:
    """Words or characters. In `bare`, one quotation mark stands for each quoted symbol."""
    if symbols == "characters":
        gaps = "".join(gap for gap in _GAPS if gap not in vocabulary.index)
        return Layout(symbols, "\n" + gaps, is_chosen=True)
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
        require_repeats(lines)
        return False
    width = len(lines[0])
    is_wrapped = all(len(line) == width for line in lines[:-1]) and len(lines[-1]) <= width
    if len(lines) == 1 or (is_wrapped and width >= _PLAINLY_TEXT):
        return True
    all_differ = len(set(lines)) == len(lines)
    if median(map(len, lines[:-1])) >= _PLAINLY_TEXT or (
        all_differ and is_wrapped and width >= _LIKELY_TEXT
    ):
        if 2 * len(set(lines[0]).difference(*lines[1:])) > len(set(lines[0])):
            raise _title_error(lines[0])
        notices.append("Read each character as a symbol; --symbols words reads a symbol a line.")
        return True
    # Runs of characters would show most arrangements of them; words keep to a few.
    characters, lengths = set("".join(lines)), set(map(len, lines))
    could_be_runs = len(lengths) == 1 and len(characters) ** width <= 2 * len(set(lines))
    if recur(lines) and not could_be_runs:
        return False
    raise InputError(
        f"no line has a separator, and lines such as {listed(dict.fromkeys(lines), 3)} can be read "
        "in two ways; choose --symbols words (a symbol a line) or --symbols characters"
    )
