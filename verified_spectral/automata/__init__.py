"""Exact models, words and bases."""

from verified_spectral.automata.automaton import Automaton
from verified_spectral.core.basis import Basis

__all__ = ["Automaton", "Basis"]
