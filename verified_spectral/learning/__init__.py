"""Hankel estimators and the spectral algorithm."""
