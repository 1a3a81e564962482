"""Bounds whose cost is linear in the transitions, for models too large for dense matrices."""
