"""Lists of words: SNAFU's CSV, or one list a line. Every change to them is counted in a notice."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass

from verified_spectral.common.errors import InputError
from verified_spectral.common.files import PathLike
from verified_spectral.common.wording import counted
from verified_spectral.formats.cells import unguarded
from verified_spectral.formats.data.symbols import MISSING, cell_text
from verified_spectral.formats.limits import MAX_LIST_LINES
from verified_spectral.formats.options import reading_options
from verified_spectral.formats.recognition import Format, recognise
from verified_spectral.formats.source import Source
from verified_spectral.formats.spreadsheet import Frame, is_frame
from verified_spectral.formats.tables import DELIMITERS, Table
from verified_spectral.formats.text import as_whole, folded, listed, naming
from verified_spectral.invite.lists.layouts import RawList, Selection, parse_lists

# The likelihood of a list takes time cubic, and memory quadratic, in its length.
MAX_LIST_LENGTH = 2_000


@dataclass(frozen=True, repr=False)
class WordLists:
    """Lists of distinct words, none of them empty, with each list's participant and name."""

    lists: tuple[tuple[str, ...], ...]
    participants: tuple[Hashable, ...]
    names: tuple[str, ...]
    notices: tuple[str, ...]
    source: str | None = None

    def __repr__(self) -> str:
        people = counted(len(set(self.participants)), "participant")
        return f"<WordLists: {counted(len(self.lists), 'list')} by {people}>"


def read_lists(
    path: PathLike,
    *,
    category: str | Iterable[str] = (),
    group: str | Iterable[str] = (),
    spelling: PathLike | None = None,
    words: Iterable[str] = (),
    encoding: str | None = None,
    column: str | None = None,
    group_by: str | None = None,
) -> WordLists:
    """Reads lists, in lower case and without repeats.

    Args:
        path: A table with a row for each item, as SNAFU's, or a file with a row for each list.
            A data frame is read as the CSV file that it would save.
        category, group: Keep only the rows that have one of these.
        spelling: A file of rows `correct,incorrect`.
        words: A model's own. An item that is one of them, in any letter case, takes its spelling.
        encoding: The encoding of both files; by default it is detected.
        column, group_by: In a row for each item, the column of words and the one that separates
            lists, if they are not `item` and `id`.
    """
    with reading_options(encoding=encoding, column=column, group_by=group_by):
        with naming(spelling):
            spellings = None if spelling is None else _table_source(spelling)
            corrections = _read_spelling(spellings) if spellings else {}
        with naming(None if is_frame(path) else path):
            source = Frame(path) if is_frame(path) else _table_source(path)
            raw, notices = parse_lists(source, Selection(_names(category), _names(group)))
            items = Counter(item for entry in raw for item in entry.items)
            standard, changes = _standard_spellings(items, corrections, set(words))
            for entry in raw:
                entry.items[:] = map(standard.__getitem__, entry.items)
            decoding = [notice for file in (source, spellings) if file for notice in file.notices]
            return _cleaned(raw, [*decoding, *notices, *changes], source.name)


def _table_source(path: PathLike) -> Source:
    source, found = recognise(path, is_data=False)
    # Words may look like the start of these.
    if found not in (Format.TEXT, Format.LOG, Format.STRINGS, Format.FASTA):
        raise found.refusal("a table of words")
    if sum(block.count("\n") for block in source.blocks()) > MAX_LIST_LINES:
        raise InputError(f"it has more lines than the limit of {MAX_LIST_LINES:,}")
    return source


def as_word_lists(
    lists: WordLists | Iterable[Sequence[object]], participants: Iterable[Hashable] | None
) -> WordLists:
    """Lists that a Python caller holds. Their words are taken as they are."""
    if is_frame(lists):
        raise InputError("pass a data frame through read_lists first", place="lists")
    if isinstance(lists, WordLists):
        if participants is not None:
            raise InputError("lists from a file name their own", place="participants")
        return lists
    if isinstance(lists, str) or not isinstance(lists, Iterable):
        raise InputError("expected lists of words; read_lists reads a file", place="lists")
    lists = list(lists)
    people = list(range(len(lists)) if participants is None else participants)
    if len(people) != len(lists):
        raise InputError(f"expected {len(lists)}, one for each list", place="participants")
    raw = []
    for number, (person, items) in enumerate(zip(people, lists, strict=True)):
        name = f"lists[{number}]"
        if isinstance(items, str | Set | Mapping) or not isinstance(items, Iterable):
            raise InputError(f"expected a list of words, found {items!r:.40}", place=name)
        raw.append(RawList(name, person, list(map(cell_text, items))))
    return _cleaned(raw, [], None)


def commonest(counts: Counter[str]) -> str:
    return listed(word for word, _ in counts.most_common())


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(map(str, names))


def _cleaned(raw: list[RawList], notices: list[str], source: str | None) -> WordLists:
    kept, empty, blanks = [], [], 0
    repeats: Counter[str] = Counter()
    repeating = 0
    for entry in raw:
        counts = Counter(entry.items)
        blank = counts.pop("", 0)
        if not counts:
            empty.append(entry.name)
            continue
        if len(counts) > MAX_LIST_LENGTH:
            cause = f"the list has {len(counts):,} words, and the limit is {MAX_LIST_LENGTH:,}"
            raise InputError(cause, place=entry.name)
        again = {word: count - 1 for word, count in counts.items() if count > 1}
        repeats.update(again)
        repeating += bool(again)
        blanks += blank
        kept.append(RawList(entry.name, entry.participant, list(counts)))
    if not kept:
        raise InputError("there is no list with a word in it")
    if repeats:
        notices.append(
            f"Dropped {counted(repeats.total(), 'repeated word')} from "
            f"{counted(repeating, 'list')}, keeping each first mention: {commonest(repeats)}."
        )
    if blanks:
        notices.append(f"Skipped {counted(blanks, 'blank item')}.")
    if empty:
        notices.append(f"Skipped {counted(len(empty), 'empty list')}: {listed(empty)}.")
    return WordLists(
        lists=tuple(tuple(entry.items) for entry in kept),
        participants=tuple(entry.participant for entry in kept),
        names=tuple(entry.name for entry in kept),
        notices=tuple(notices),
        source=source,
    )


def _read_spelling(source: Source) -> dict[str, list[str]]:
    """Each misspelling's corrections, in the order of the file."""
    corrections: dict[str, list[str]] = {}
    rows = [row for row in Table(source, DELIMITERS).rows() if not row.cells[0].startswith("#")]
    columns, width = [0, 1], 2
    header = [folded(cell) for cell in rows[0].cells] if rows else []
    if {"correct", "incorrect"} <= set(header):
        columns, width = [header.index("correct"), header.index("incorrect")], len(header)
        del rows[0]
    for row in rows:
        if len(row.cells) <= max(columns) or not row.cells[columns[0]] or any(row.cells[width:]):
            cause = f"expected a row correct,incorrect, found {listed(row.cells)}"
            raise InputError(cause, place=row.place)
        correct, incorrect = (folded(row.cells[column]) for column in columns)
        if incorrect:
            corrections.setdefault(incorrect, []).append(correct)
    if not corrections:
        raise InputError("it has no row correct,incorrect")
    return corrections


def _standard_spellings(
    items: Counter[str], corrections: dict[str, list[str]], known: set[str]
) -> tuple[dict[str, str], list[str]]:
    """Each item's word, in the spelling of the `known` ones, and notices that count the changes."""
    by_folded: dict[str, list[str]] = {}
    for word in sorted(known):
        by_folded.setdefault(folded(word), []).append(word)

    def as_known(word: str) -> str:
        first, *others = [word] if word in known else by_folded.get(word, [word])
        if others:
            raise InputError(f"{word!r:.40} could be any of the model's {listed([first, *others])}")
        return first

    standard: dict[str, str] = {}
    restyled, corrected, missing = Counter[str](), Counter[str](), Counter[str]()
    for item, count in items.items():
        word = as_whole(folded(written := unguarded(item)))
        if item in MISSING and item not in known:
            standard[item], missing[item] = "", count
        elif (correct := corrections.get(word, [word])[-1]) != word:
            standard[item] = as_known(correct)
            corrected[word] += count
        else:
            standard[item] = written if written in known else as_known(word)
            if standard[item] not in ("", written):
                restyled[written] += count
    changes = {
        "Tidied the letter case or spaces of": restyled,
        "Corrected the spelling of": corrected,
        "Saw the mark of a missing value in": missing,
    }
    notices = [
        f"{change} {counted(counts.total(), 'item')}: {commonest(counts)}."
        for change, counts in changes.items()
        if counts
    ]
    if torn := [word for word in corrected if len(set(corrections[word])) > 1]:
        notices.append(
            f"The spelling file corrects {counted(len(torn), 'word')} in more than one way, "
            f"and the last was used: {listed(torn)}."
        )
    return standard, notices
