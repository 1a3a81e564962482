"""Balle and Maillard, Spectral Learning from a Single Trajectory under Finite-State Policies."""

from proofs_check.statements.spectral import (
    background,
    cesaro,
    concentration,
    control,
    control_bound,
    eigenvalues,
    entrywise,
    geometry,
    matrixwise,
    mixing,
    on_cones,
    signed,
)

CLAIMS = (
    *background.CLAIMS,
    *concentration.CLAIMS,
    *cesaro.CLAIMS,
    *mixing.CLAIMS,
    *eigenvalues.CLAIMS,
    *entrywise.CLAIMS,
    *matrixwise.CLAIMS,
    *geometry.CLAIMS,
    *signed.CLAIMS,
    *on_cones.CLAIMS,
    *control.CLAIMS,
    *control_bound.CLAIMS,
)
