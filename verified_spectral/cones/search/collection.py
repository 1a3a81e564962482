"""The cones that the checker has accepted so far, and the choice among them."""

import math
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.cones import verify_cones
from verified_spectral.checker.inputs.model import Model
from verified_spectral.checker.inputs.parsing import Malformed, Node
from verified_spectral.checker.mixing.geometry import Geometry
from verified_spectral.checker.mixing.rates import sum_bound
from verified_spectral.cones.outcomes import Found
from verified_spectral.cones.search.candidates import Candidate
from verified_spectral.cones.search.polyhedral.witness import Polytope

# Sums closer than this are a tie, which the earlier and simpler cone wins.
_TIE = 1e-6


@dataclass(frozen=True)
class _Accepted:
    candidate: Candidate
    witness: dict[str, Any]
    geometry: Geometry
    sum_mu: float


class Collection:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._accepted: list[_Accepted] = []

    def __bool__(self) -> bool:
        return bool(self._accepted)

    def add(self, candidate: Candidate) -> None:
        """Raises the checker's error if it does not accept the cone."""
        witness = candidate.witness()
        geometry = verify_cones(self._model, Node(witness), Budget())
        total = None if geometry.decay is None else sum_bound(geometry.decay.checkpoints)
        sum_mu = math.inf if total is None else float(total)
        self._accepted.append(_Accepted(candidate, witness, geometry, sum_mu))

    def polytopes(self) -> list[Polytope]:
        """Best first for the martingale bound: one closed class, few states, fast mixing."""
        by_speed = sorted(self._accepted, key=lambda entry: entry.sum_mu)
        found = [x.candidate for x in by_speed if isinstance(x.candidate, Polytope)]
        return sorted(found, key=lambda x: (x.closed_classes, x.states.nrows()))

    def best(self, notices: tuple[str, ...]) -> Found:
        """The cone with the least Σμ, together with the best polytope."""
        least = min(entry.sum_mu for entry in self._accepted)
        best = next(entry for entry in self._accepted if entry.sum_mu <= least * (1 + _TIE))
        for second in self.polytopes():
            if second is best.candidate:
                break
            witness = best.witness | {"probabilistic": second.cone_document()}
            # Together, the two may pass the work limit.
            with suppress(Malformed):
                geometry = verify_cones(self._model, Node(witness), Budget())
                return Found(witness, notices, geometry, self._model)
        return Found(best.witness, notices, best.geometry, self._model)
