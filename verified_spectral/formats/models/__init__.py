"""Readers of models, environments and policies."""
