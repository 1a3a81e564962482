"""Exact verification of backward cones, which only signed models need."""

from .spaces import in_coordinates
from .verification import verify_cones

__all__ = ["in_coordinates", "verify_cones"]
