"""The bounds on single μ_k behind a certificate's (C, θ), which the checker derives again."""

from verified_spectral.api.certification import Certificate
from verified_spectral.checker import Mixing


def verified_mixing(certificate: Certificate) -> Mixing | None:
    """Under a policy, this is the mixing of the environment and the policy together."""
    return certificate._derived.mixing if certificate._derived else None
