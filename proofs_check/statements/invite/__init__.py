"""The claims of Jun, Zhu, Rogers, Yang and Yuan (2015), and of our algorithms for their model."""

from proofs_check.statements.invite import consistency, derivative, law, supports

CLAIMS = (*derivative.CLAIMS, *law.CLAIMS, *supports.CLAIMS, *consistency.CLAIMS)

__all__ = ["CLAIMS"]
