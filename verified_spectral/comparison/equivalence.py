"""The first word on which two automata differ, decided in exact arithmetic (Tzeng, 1992).

The difference of the two is an automaton. A word whose row αA_w lies in the span of earlier words'
rows needs no extension, so at most one word for each state is extended.
"""

from collections.abc import Iterator, Sequence

from flint import fmpq, fmpq_mat

from verified_spectral.checker.inputs.model import Entries, Model, Word
from verified_spectral.common.errors import InputError

# A vector without its zeros.
Row = dict[int, fmpq]

# Matrix entries formed in all, a long number counting as several. About half a minute's work.
MOST_ENTRIES = 50_000_000
_BITS_AN_ENTRY = 128


def first_difference(first: Model, second: Model) -> Word | None:
    """The first word in shortlex order whose weights differ. The models share their alphabet."""
    if first == second:
        return None
    shift, search = first.states, _Search()
    final = (*first.final, *(-weight for weight in second.final))
    matrices = [
        ours | {(i + shift, j + shift): weight for (i, j), weight in theirs.items()}
        for ours, theirs in zip(first.transitions, second.transitions, strict=True)
    ]
    rows: dict[Word, Row] = {(): {i: w for i, w in enumerate(first.initial + second.initial) if w}}
    while rows:
        for word in sorted(rows):
            if sum(weight * final[state] for state, weight in rows[word].items()):
                return word
        rows = dict(search.extensions(search.independent(rows), matrices))
    return None


class _Search:
    """The rows kept so far, which are independent, and the work that they have cost."""

    def __init__(self) -> None:
        self._kept: list[Row] = []
        self._entries = 0

    def independent(self, rows: dict[Word, Row]) -> dict[Word, Row]:
        """Keeps, in order, the words whose rows are outside the span of all before them."""
        # In a fully observed chain nearly all rows are multiples of a few.
        distinct: dict[tuple[tuple[int, fmpq], ...], Word] = {}
        for word in sorted(filter(rows.get, rows)):
            scale = rows[word][min(rows[word])]
            distinct.setdefault(tuple((i, w / scale) for i, w in sorted(rows[word].items())), word)
        words, known = list(distinct.values()), len(self._kept)
        stack = self._kept + [rows[word] for word in words]
        echelon, rank = self._matrix(stack, sorted(set().union(*stack))).transpose().rref()
        pivots = (
            next(j for j in range(i, len(stack)) if echelon[i, j]) for i in range(known, rank)
        )
        fresh = {words[pivot - known]: stack[pivot] for pivot in pivots}
        self._kept += fresh.values()
        return fresh

    def extensions(
        self, rows: dict[Word, Row], matrices: Sequence[Entries]
    ) -> Iterator[tuple[Word, Row]]:
        sources = sorted(set().union(*rows.values()))
        before = self._matrix(list(rows.values()), sources)
        for symbol, entries in enumerate(matrices):
            self._charge(len(entries))
            moves: dict[int, Row] = {source: {} for source in sources}
            for (source, target), weight in entries.items():
                if source in moves:
                    moves[source][target] = weight
            targets = sorted(set().union(*moves.values()))
            after = before * self._matrix(list(moves.values()), targets)
            for word, image in zip(rows, after.tolist(), strict=True):
                yield (*word, symbol), {j: w for j, w in zip(targets, image, strict=True) if w}

    def _matrix(self, rows: Sequence[Row], states: Sequence[int]) -> fmpq_mat:
        bits = sum(weight.height_bits() for row in rows for weight in row.values())
        self._charge(len(rows) * len(states) + bits // _BITS_AN_ENTRY)
        matrix, column = fmpq_mat(len(rows), len(states)), {s: j for j, s in enumerate(states)}
        for index, row in enumerate(rows):
            for state, weight in row.items():
                matrix[index, column[state]] = weight
        return matrix

    def _charge(self, entries: int) -> None:
        self._entries += entries
        if self._entries > MOST_ENTRIES:
            raise InputError(
                "the models are too large to compare exactly: they agree on the words tried, and "
                f"going on would pass the limit of {MOST_ENTRIES:,} matrix entries"
            )
