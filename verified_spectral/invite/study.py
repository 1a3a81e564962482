"""The paper's toy study, for any chain: the error of each estimator as the lists grow in number."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from verified_spectral.auditing.parallel import run_all
from verified_spectral.common.arguments import whole
from verified_spectral.common.errors import InputError
from verified_spectral.core.matrices import FloatArray, float_vector
from verified_spectral.invite.chain import chain_origin, exact_rows
from verified_spectral.invite.exact import without_self_loops
from verified_spectral.invite.likelihood import Batch
from verified_spectral.invite.loading import load
from verified_spectral.invite.methods import BASELINES, maximum_likelihood
from verified_spectral.invite.validation import Folds, Method, Validation

FEWEST_LISTS = 10
MOST_LISTS = 1_000_000
_METHODS = {"invite": maximum_likelihood(), "rw": BASELINES["rw"], "fe": BASELINES["fe"]}


@dataclass(frozen=True)
class Study:
    """`errors[method][i]` is ‖P̂ − P‖_F from `sizes[i]` lists, averaged over the runs."""

    sizes: tuple[int, ...]
    errors: dict[str, tuple[float, ...]]
    runs: int
    notices: tuple[str, ...]

    @property
    def falls(self) -> bool:
        """Whether INVITE's error is lower at the last size than at every other."""
        *earlier, last = self.errors["invite"]
        return last < min(earlier)

    @property
    def lowest(self) -> bool:
        """Whether INVITE's last error is below RW's and FE's."""
        return self.errors["invite"][-1] < min(self.errors["rw"][-1], self.errors["fe"][-1])


def sizes_up_to(lists: int) -> tuple[int, ...]:
    """10, 20, 40, … and `lists` itself."""
    lists = whole(lists, "lists", least=2 * FEWEST_LISTS, most=MOST_LISTS)
    doubled = (FEWEST_LISTS << power for power in range(lists.bit_length()))
    return (*(size for size in doubled if size < lists), lists)


def audit(
    model: object,
    *,
    lists: int = 640,
    length: int | None = None,
    runs: int = 1,
    seed: int = 0,
    jobs: int = 1,
    advance: Callable[[int], None] | None = None,
) -> Study:
    """Fits the first 10, 20, … of `lists` simulated lists, and measures the error of each fit.

    Args:
        model: Anything that `invite.load` takes.
        lists: The largest number of lists. C and the baselines' smoothing are cross-validated
            at each size.
        length: Each list is cut off after this many items.
        runs, seed, jobs: The number of repeats, their seed, and the processes that run them.
        advance: Called with 1 after each size of each run.
    """
    chain, sizes = load(model), sizes_up_to(lists)
    runs, seed = whole(runs, "runs", least=1, most=1000), whole(seed, "seed", least=0)
    if len(chain.words) < 2:
        raise InputError(
            "a chain of one word has nothing to learn", file=chain_origin(chain).source
        )
    truth = np.array([float_vector(row) for row in without_self_loops(exact_rows(chain))])
    notices = list(chain_origin(chain).notices)
    if not np.array_equal(truth, chain.matrix):
        notices.append(
            "Lists do not show self-loops, so errors are against the chain without them."
        )
    parts = chain.decomposition
    if parts.transient or len(parts.closed_classes) > 1 or not chain.initial.all():
        notices.append(
            "Consistency assumes that every word can start a list and reach every other. "
            "This chain does not meet that, so the error need not fall to zero."
        )
    if length is not None:
        length = whole(length, "length", least=2)
    draw = partial(chain.sample, sizes[-1], length=length)
    # Size by size, each from the same seeds, so that a run's larger sample extends its smaller.
    errors = np.array(
        [
            run_all(
                partial(_errors, draw, truth, size), runs, seed=seed, jobs=jobs, advance=advance
            )
            for size in sizes
        ]
    ).mean(axis=1)
    columns = dict(zip(_METHODS, map(tuple, errors.T.tolist()), strict=True))
    return Study(sizes, columns, runs, tuple(notices))


def _errors(
    draw: Callable[..., list[list[int]]], truth: FloatArray, size: int, seed: np.random.SeedSequence
) -> list[float]:
    number, states = int(seed.generate_state(1)[0]), len(truth)
    batch = Batch.of(draw(seed=number)[:size])
    folds = Folds(batch, range(size), states=states, min_lists=0, seed=number)

    def error(method: Method) -> float:
        constant = Validation(folds, method, lambda _: None).best_constant()
        return float(np.linalg.norm(method.estimate(batch, states, constant).matrix - truth))

    return [error(method) for method in _METHODS.values()]
