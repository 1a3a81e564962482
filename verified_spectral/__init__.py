"""Certified bounds and audits for learning sequence models from one trajectory."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verified_spectral.api.certificate import Certificate as Certificate
    from verified_spectral.api.certification import certify as certify
    from verified_spectral.api.checking import check as check
    from verified_spectral.api.sequences import hankel as hankel
    from verified_spectral.api.sequences import learn as learn
    from verified_spectral.api.sequences import simulate as simulate
    from verified_spectral.auditing import audit as audit
    from verified_spectral.automata import Automaton as Automaton
    from verified_spectral.automata import Basis as Basis
    from verified_spectral.automata.policy import Policy as Policy
    from verified_spectral.common.errors import InputError as InputError
    from verified_spectral.comparison.models import compare as compare
    from verified_spectral.formats import load as load

# Imported on first use, so that `--help` and `check` load no solver and no compiler.
_HOME = {
    "Automaton": "automata",
    "Basis": "automata",
    "Certificate": "api.certificate",
    "InputError": "common.errors",
    "Policy": "automata.policy",
    "audit": "auditing",
    "certify": "api.certification",
    "check": "api.checking",
    "compare": "comparison.models",
    "hankel": "api.sequences",
    "learn": "api.sequences",
    "load": "formats",
    "simulate": "api.sequences",
}
_PUBLIC_MODULES = ("cones", "invite", "symbolic", "testing")

__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name in _HOME:
        return getattr(import_module(f"{__name__}.{_HOME[name]}"), name)
    if name in _PUBLIC_MODULES:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_PUBLIC_MODULES]
