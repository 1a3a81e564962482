"""Wrong variants of a statement. A check that cannot refute them shows nothing."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sympy

from proofs_check.evidence import Evidence, Expression, Relation
from verified_spectral.common.errors import InputError


class Mutant:
    """The same evidence with some of its fields changed.

    Args:
        description: What is wrong with the variant.
        changes: New values of the evidence's fields, such as `show=` or `cases=`.
    """

    def __init__(self, description: str, /, **changes: object) -> None:
        self.description = description
        self._changes = changes

    def apply(self, evidence: Evidence) -> Evidence:
        return replace(evidence, **self._changed_fields(evidence))

    def _changed_fields(self, evidence: Any) -> Mapping[str, object]:
        return self._changes

    def __repr__(self) -> str:
        return f"<Mutant: {self.description}>"


class Vary(Mutant):
    """Calls `holds` or `measure` with further keywords.

    Args:
        description: What is wrong with the variant.
        changes: The keywords.
    """

    def _changed_fields(self, evidence: Any) -> Mapping[str, object]:
        return {"options": {**evidence.options, **self._changes}}


class Weaken(Mutant):
    """Drops or replaces a hypothesis.

    Args:
        hypothesis: A member of the evidence's `given`, `using` or `rules`.
        to: A weaker hypothesis to put in its place.
    """

    def __init__(self, hypothesis: Any, /, *, to: Relation | None = None) -> None:
        name = getattr(hypothesis, "id", None) or hypothesis
        name = " = ".join(map(str, name)) if isinstance(name, tuple) else name
        super().__init__(f"without {name}" if to is None else f"{to} in place of {name}")
        self._hypothesis, self._weaker = hypothesis, to

    def _changed_fields(self, evidence: Any) -> Mapping[str, object]:
        for name in ("given", "using", "rules"):
            items = list(getattr(evidence, name, ()))
            if self._hypothesis in items:
                place = items.index(self._hypothesis)
                items[place : place + 1] = [] if self._weaker is None else [self._weaker]
                return {name: items}
        raise InputError(f"{self._hypothesis} is not among the hypotheses")


class Scale(Mutant):
    """Multiplies the larger side of `show`, or the right side of an equation.

    Args:
        by: The factor.
    """

    def __init__(self, *, by: Expression) -> None:
        super().__init__(f"the bound times {by}")
        self._factor = sympy.sympify(by)

    def _changed_fields(self, evidence: Any) -> Mapping[str, object]:
        for name in ("right", "total"):
            if hasattr(evidence, name):
                return {name: self._factor * getattr(evidence, name)}
        show = evidence.show
        if show.rel_op in (">", ">="):
            show = show.reversed
        return {"show": show.func(show.lhs, self._factor * show.rhs)}


class Substitute(Mutant):
    """Replaces a part of `show`, or of the right side of an identity.

    Args:
        old: The part.
        new: What takes its place.
    """

    def __init__(self, old: Expression, new: Expression, /) -> None:
        super().__init__(f"{new} in place of {old}")
        self._old, self._new = old, new

    def _changed_fields(self, evidence: Any) -> Mapping[str, object]:
        name = next(name for name in ("right", "total", "show") if hasattr(evidence, name))
        return {name: getattr(evidence, name).subs(self._old, self._new)}
