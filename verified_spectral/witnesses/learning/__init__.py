"""Witnesses of the rank and of σ_n."""
