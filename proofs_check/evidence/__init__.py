"""The kinds of evidence. Each examines one statement and returns an `Outcome`."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import sympy

from proofs_check.engine.verdicts import Outcome

if TYPE_CHECKING:
    from proofs_check.engine.claims import Claim

# sympy has no type information; these names say what is meant.
Expression = Any
Relation = Any


@dataclass(frozen=True, kw_only=True, eq=False)
class Evidence(ABC):
    kind: ClassVar[str]
    # Whether it could accept a false statement through a slip, and so needs a mutant.
    needs_mutant: ClassVar[bool] = True

    @abstractmethod
    def examine(self) -> Outcome: ...

    def examine_as_mutant(self) -> Outcome:
        """Like `examine`, but may skip the work of making a counterexample small."""
        return self.examine()

    @property
    def formula(self) -> Relation | None:
        """The statement about real quantities that a later inequality may use as a premise."""
        return None

    @property
    def premises(self) -> tuple["Claim", ...]:
        return ()

    @property
    def formal(self) -> str | None:
        return None if self.formula is None else str(self.formula)

    @property
    def latex(self) -> str | None:
        return None if self.formula is None else str(sympy.latex(self.formula))
