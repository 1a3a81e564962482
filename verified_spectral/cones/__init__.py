"""Backward cones of signed automata: their norms, and the search for one."""

from verified_spectral.cones.kinds import Cone, Lorentz, Polyhedral, Semidefinite
from verified_spectral.cones.norms import beta_norm, dual_norm, induced_norm
from verified_spectral.cones.outcomes import Found, Refuted, Undecided
from verified_spectral.cones.repair import nearby_stochastic
from verified_spectral.cones.search.decision import find_cone
from verified_spectral.cones.solving import SolverError

__all__ = [
    "Cone",
    "Found",
    "Lorentz",
    "Polyhedral",
    "Refuted",
    "Semidefinite",
    "SolverError",
    "Undecided",
    "beta_norm",
    "dual_norm",
    "find_cone",
    "induced_norm",
    "nearby_stochastic",
]
