"""The transition matrix of a large model, in floats."""

import numpy as np
from scipy import sparse

from verified_spectral.checker.inputs.model import Model
from verified_spectral.core.matrices import float_vector


def float_kernel(model: Model) -> sparse.csr_array:
    """A, the sum of the matrices of `model`."""
    edges = model.edges
    ends = edges.sources.astype(np.int32), edges.targets.astype(np.int32)
    weights = float_vector(edges.weights)[edges.codes]
    return sparse.csr_array((weights, ends), (model.states, model.states))
