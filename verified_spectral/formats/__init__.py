"""One reader per format, and detection."""

from verified_spectral.formats.models.loading import load, load_automaton

__all__ = ["load", "load_automaton"]
