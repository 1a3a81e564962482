"""Exact verification of backward cones, which only signed models need."""

from .verification import verify_cones

__all__ = ["verify_cones"]
