"""Witnesses of the radii."""
