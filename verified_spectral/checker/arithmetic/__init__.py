"""Exact and outward-rounded arithmetic, and the accounting of its cost."""
