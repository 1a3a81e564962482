"""This project's own theorems, as docs/theory/proofs.md states them."""

from proofs_check.statements.project import (
    cones,
    controlled,
    derivations,
    eprocess,
    learning,
    martingale,
    mixing,
    moment,
    quantile,
    simulated,
    slack,
    sparse,
    variance,
)

CLAIMS = (
    *mixing.CLAIMS,
    *variance.CLAIMS,
    *martingale.CLAIMS,
    *moment.CLAIMS,
    *quantile.CLAIMS,
    *sparse.CLAIMS,
    *learning.CLAIMS,
    *cones.CLAIMS,
    *controlled.CLAIMS,
    *eprocess.CLAIMS,
    *derivations.CLAIMS,
    *simulated.CLAIMS,
    *slack.CLAIMS,
)
