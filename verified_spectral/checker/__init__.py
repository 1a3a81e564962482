"""The trusted base: it turns a model and its witnesses into certified numbers.

It uses exact rationals, Arb balls and integer arrays with stated bounds, and imports nothing
else of the project. Start at `certificate.py`; docs/reference/certificate.md is its specification.
A file's "Proof" is a heading of docs/theory/proofs.md.
"""

from .arithmetic.budget import TooMuchWork
from .arithmetic.rounding import precision
from .certificate import VERSION, derive, verify
from .claims import Claims, Lower, Upper, publish, render
from .derived import Derived, no_claims
from .inputs.basis import Block
from .inputs.environment import Coupling, PairAutomaton
from .inputs.model import Model
from .inputs.parsing import Malformed, Node, Rejected, parse_json
from .inputs.query import Query
from .mixing.rates import Mixing
from .radii.table import RADII

__all__ = [
    "RADII",
    "VERSION",
    "Block",
    "Claims",
    "Coupling",
    "Derived",
    "Lower",
    "Malformed",
    "Mixing",
    "Model",
    "Node",
    "PairAutomaton",
    "Query",
    "Rejected",
    "TooMuchWork",
    "Upper",
    "derive",
    "no_claims",
    "parse_json",
    "precision",
    "publish",
    "render",
    "verify",
]
