"""Witnesses that a model is a process, and of how it mixes."""
