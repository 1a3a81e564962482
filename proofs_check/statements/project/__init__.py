"""This project's own theorems, as docs/theory/proofs.md, cones.md and controlled.md state them."""

from proofs_check.statements.project import (
    cones,
    controlled,
    derivations,
    learning,
    martingale,
    mixing,
    simulated,
    variance,
)

CLAIMS = (
    *mixing.CLAIMS,
    *variance.CLAIMS,
    *martingale.CLAIMS,
    *learning.CLAIMS,
    *cones.CLAIMS,
    *controlled.CLAIMS,
    *derivations.CLAIMS,
    *simulated.CLAIMS,
)
