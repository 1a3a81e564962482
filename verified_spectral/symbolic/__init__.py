"""The bounds as sympy expressions: as printed, derived again, and for symbolic weights."""

from verified_spectral.symbolic import formulas, quantities
from verified_spectral.symbolic.asymptotics import leading_term
from verified_spectral.symbolic.derivations import Derivation, derive
from verified_spectral.symbolic.families import Family, Mixing

__all__ = ["Derivation", "Family", "Mixing", "derive", "formulas", "leading_term", "quantities"]
