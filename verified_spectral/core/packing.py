"""Large models and witnesses as integer arrays in base64, which the checker reads at once."""

from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import NDArray

from verified_spectral.checker.inputs.model import Model


def packed(values: NDArray[Any], width: int | None = None) -> str:
    """Integer `values` of `width` bytes each; by default the fewest that hold them."""
    if width is None:
        bits = max(int(values.max(initial=0)), ~int(values.min(initial=0))).bit_length()
        width = next(size for size in (1, 2, 4, 8) if bits < 8 * size)
    return b64encode(values.astype(f"<i{width}").tobytes()).decode()


def packed_model(model: Model) -> dict[str, object]:
    """The field `packed` of a `model` whose final weights are all 1."""
    edges = model.edges
    codes: dict[str, int] = {}
    initial, weights = (
        np.array([codes.setdefault(str(weight), len(codes)) for weight in group], dtype=np.int64)
        for group in (model.initial, edges.weights)
    )
    return {
        "states": model.states,
        "weights": list(codes),
        "initial": packed(initial),
        "degrees": packed(np.diff(edges.firsts(model.states))),
        "targets": packed(edges.targets),
        "symbols": packed(edges.symbols),
        "codes": packed(weights[edges.codes]),
    }


def as_fractions(values: NDArray[np.float64], width: int) -> tuple[NDArray[Any], float]:
    """Integers of `width` bytes, which stand for numbers from −1 to 1, and their factor."""
    # The margin keeps the largest value inside the integers' range.
    factor = float(np.abs(values).max()) * (1 + 2**-20)
    integers = np.rint(values / (factor or 1) * 2.0 ** (8 * width - 1))
    return integers.astype(f"<i{width}"), factor
