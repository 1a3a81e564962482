"""What a data file holds: one trajectory of any length, or many independent strings."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from verified_spectral.checker.inputs.limits import MAX_SYMBOLS
from verified_spectral.common.errors import InputError
from verified_spectral.formats.data.symbols import Vocabulary, in_order
from verified_spectral.formats.text import listed, naming
from verified_spectral.numerics.trajectories import IndexArray


@dataclass(frozen=True, eq=False)
class StringsFile:
    """Independent finite strings, as arrays of indices into `alphabet`, with no end symbol."""

    alphabet: tuple[str, ...]
    strings: list[IndexArray] = field(repr=False)
    notices: tuple[str, ...] = ()


class TrajectoryFile:
    """A trajectory that is checked once on opening, and read again for each pass over it.

    Args:
        name: The file's name.
        alphabet: The symbols; None stands for the sorted set of those that occur.
        scan: Makes one pass, and numbers the symbols with the given vocabulary.
    """

    def __init__(
        self,
        name: str,
        alphabet: Sequence[str] | None,
        scan: Callable[[Vocabulary], Iterator[IndexArray]],
    ) -> None:
        self._name, self._scan = name, scan
        vocabulary = Vocabulary(alphabet)
        self.length, counts = 0, np.zeros(MAX_SYMBOLS, dtype=np.int64)
        for chunk in scan(vocabulary):
            self.length += len(chunk)
            if vocabulary.is_open:
                found = np.bincount(chunk)
                counts[: len(found)] += found
        if self.length == 0:
            raise InputError("it has no symbols")
        self.alphabet = tuple(alphabet or in_order(vocabulary.index))
        self.notices = tuple(vocabulary.notices)
        if vocabulary.is_open:
            self.notices += tuple(_stray_notices(dict(zip(vocabulary.index, counts, strict=False))))

    def chunks(self) -> Iterator[IndexArray]:
        """Arrays of valid indices into `alphabet`; none is empty, and none is reused."""
        left = self.length
        with naming(self._name):
            for chunk in filter(len, self._scan(Vocabulary(self.alphabet))):
                if (left := left - len(chunk)) < 0:
                    break
                yield chunk
            if left:
                raise InputError("it changed while it was being read")

    def read(self) -> IndexArray:
        """The whole trajectory."""
        return np.concatenate(list(self.chunks()))


def _stray_notices(counts: dict[str, int]) -> Iterator[str]:
    """Headers, labels and footers that passed for symbols are far rarer than the true ones."""
    strays = [symbol for symbol, count in counts.items() if count <= 2]
    others = [counts[symbol] for symbol in counts.keys() - strays]
    if strays and others and min(others) >= 10 * max(counts[symbol] for symbol in strays):
        yield (
            f"Read {listed(strays)} as a symbol, though it is far rarer than the rest. If it is a "
            "header, a label or a footer, remove it."
        )
