"""A ledger of mathematical claims, each with a verdict that is computed from its evidence."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from proofs_check.engine.claims import Claim
    from proofs_check.engine.judging import Judgement, judge
    from proofs_check.engine.ledger import claim
    from proofs_check.engine.mutants import Mutant, Scale, Substitute, Vary, Weaken
    from proofs_check.engine.verdicts import Verdict
    from proofs_check.evidence.cases import Counterexample, Enumeration, Property, observed
    from proofs_check.evidence.identity import Identity, Summation
    from proofs_check.evidence.inequality import RealInequality
    from proofs_check.evidence.models import ForAllModels
    from proofs_check.evidence.prose import Argument, Citation

__all__ = [
    "Argument",
    "Citation",
    "Claim",
    "Counterexample",
    "Enumeration",
    "ForAllModels",
    "Identity",
    "Judgement",
    "Mutant",
    "Property",
    "RealInequality",
    "Scale",
    "Substitute",
    "Summation",
    "Vary",
    "Verdict",
    "Weaken",
    "claim",
    "judge",
    "observed",
]

# Searched in order when a name is first used, so that `proofs-check --help` loads no solver.
_MODULES = (
    "engine.verdicts",
    "engine.claims",
    "engine.mutants",
    "engine.judging",
    "engine.ledger",
    "evidence.prose",
    "evidence.cases",
    "evidence.inequality",
    "evidence.identity",
    "evidence.models",
)


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    modules = (import_module(f"{__name__}.{module}") for module in _MODULES)
    return next(getattr(module, name) for module in modules if hasattr(module, name))
