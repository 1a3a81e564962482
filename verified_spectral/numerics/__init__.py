"""Loops in floating point: weights, filters, samplers and counting."""
