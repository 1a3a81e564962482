"""Reading and writing files. `recognition` has the table of formats."""

from verified_spectral.formats.models.loading import (
    load,
    load_automaton,
    load_environment,
    load_policy,
)

__all__ = ["load", "load_automaton", "load_environment", "load_policy"]
