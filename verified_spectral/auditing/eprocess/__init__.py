"""A test of data that may stop at any time: bets against the model's own predictions.

The proof is under "The e-process" in docs/theory/proofs.md.
"""
