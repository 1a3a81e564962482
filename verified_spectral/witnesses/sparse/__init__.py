"""Witnesses of linear size, for models too large for dense matrices."""
