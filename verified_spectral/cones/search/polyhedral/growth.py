"""Growing a polytope from α, by adding each image that it does not yet hold."""

from collections.abc import Iterator

import numpy as np
from flint import fmpq_mat

from verified_spectral.checker.inputs.model import Word
from verified_spectral.cones.search.coordinates import Space
from verified_spectral.cones.search.polyhedral.witness import Polytope, polytope
from verified_spectral.cones.search.rational import rounded_states, stacked
from verified_spectral.cones.solving import Deadline, nearest_combination
from verified_spectral.core.matrices import FloatArray

_MOST_REACHED = 300
_MOST_VERTICES = 120
_NEGLIGIBLE = 1e-11
_INFLATIONS = (0.3, 0.1, 0.03, 0.01, 0.002)


class Growth:
    """The states αA_w, in shortlex order, that lie outside the cone of the earlier ones."""

    def __init__(self, space: Space, deadline: Deadline, *, inflation: float = 0) -> None:
        self.space, self._deadline, self._inflation = space, deadline, inflation
        self.states = space.initial[None]
        self.words: list[Word] = [()]
        self.closed = False

    def suspects(self) -> Iterator[Word]:
        """Grows, and yields each word whose weight seems negative."""
        done = 0
        while done < len(self.words) <= _MOST_REACHED:
            self._deadline.check()
            images = self.states[done] @ self.space.matrices / self.space.frequencies[:, None]
            for symbol, image in enumerate(images):
                word, length = (*self.words[done], symbol), np.linalg.norm(image)
                if length < _NEGLIGIBLE * np.linalg.norm(self.states[done]):
                    continue
                if image[0] < -_NEGLIGIBLE * length / 100:
                    yield word
                if nearest_combination(self.states, image / length)[1] > _NEGLIGIBLE:
                    # An image of weight 0 is kept: one of its extensions is negative.
                    state = image / (image[0] if image[0] > _NEGLIGIBLE * length else length)
                    state += self._inflation * (state - self.space.centre)
                    self.states = np.vstack([self.states, state])
                    self.words.append(word)
            done += 1
        self.closed = done == len(self.words)

    def vertices(self) -> list[int]:
        kept = list(range(len(self.states)))
        for index in reversed(range(len(self.states))):
            others = [other for other in kept if other != index]
            state = self.states[index] / np.linalg.norm(self.states[index])
            if others and nearest_combination(self.states[others], state)[1] <= _NEGLIGIBLE:
                kept = others
        return kept

    def reached_polytope(self, most: int = _MOST_VERTICES) -> Polytope | None:
        """The hull of the reachable states, if growth closed and exact arithmetic agrees."""
        if not self.closed or len(kept := self.vertices()) > most:
            return None
        exact: dict[Word, fmpq_mat] = {(): self.space.exact.initial}
        for word in self.words[1 : max(kept) + 1]:
            self._deadline.check()
            image = exact[word[:-1]] * self.space.exact.matrices[word[-1]]
            if image[0, 0] <= 0:
                return None
            exact[word] = image / image[0, 0]
        states = stacked([exact[self.words[index]] for index in kept])
        return polytope(self.space, states, deadline=self._deadline)


def inflated_polytope(space: Space, deadline: Deadline) -> Polytope | None:
    """Pushes each new state away from the centre, so that growth ends after finitely many."""
    for inflation in _INFLATIONS:
        growth = Growth(space, deadline, inflation=inflation)
        if next(growth.suspects(), None) is not None:
            continue
        if not growth.closed or len(kept := growth.vertices()) > _MOST_VERTICES:
            return None
        states: FloatArray = growth.states[kept]
        for bits in (16, 40):
            rows = rounded_states(states, bits).tolist()
            if kept[0] == 0:
                rows[0] = space.exact.initial.entries()
            if found := polytope(space, fmpq_mat(rows), deadline=deadline):
                return found
    return None
