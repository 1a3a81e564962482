"""Changes each number, and drops each term and factor, of the radii's formulas in the checker.

`python -m tests.checker.radii.mutate [NAME …]` lists the changes that the tests do not notice.
"""

import ast
import copy
import inspect
import sys
import textwrap
from functools import partial

from tests.checker.radii import test_conformance, test_constants, test_formulas, test_moment
from verified_spectral.checker import RADII
from verified_spectral.checker.arithmetic.rounding import log_inverse
from verified_spectral.checker.learning.singular_values import Spectrum
from verified_spectral.checker.radii import (
    martingale,
    moment,
    theorem3,
    theorem4,
    theorem6,
    variance,
)
from verified_spectral.checker.radii.poisson import Falling, Poisson

RULES = {rule.name: rule for rule in RADII}


def twin(name):
    return [partial(test_conformance.test_the_formula_is_its_sympy_twin_rounded_up, RULES[name])]


def seeded(test):
    return [partial(test, seed) for seed in range(12)]


# By name: the functions that hold a formula, and the tests that should guard them.
TARGETS = {
    "theorem3": (
        [theorem3.Theorem3.radius, theorem3.entry_radius, theorem3._deviation, Falling.__call__],
        twin("theorem3"),
    ),
    "sharpened": ([theorem3.Sharpened.radius, log_inverse], twin("sharpened")),
    "variance": (
        [getattr(variance.Variance, f) for f in ("root_mean_square", "radius", "any_start_radius")],
        twin("variance"),
    ),
    "martingale": ([martingale.Martingale.radius, martingale.bernstein], twin("martingale")),
    "moment": ([moment.Moment.root, moment.Moment.radius], twin("moment")),
    "theorem4": ([theorem4.Theorem4.radius, theorem4.least_exponent], twin("theorem4")),
    "theorem6": (
        [
            theorem6.sure_radius,
            *(getattr(theorem6.Theorem6, f) for f in ("printed", "repaired")),
            *(getattr(theorem6.Theorem6, f) for f in ("_expectation", "_deviation")),
        ],
        [
            *(partial(test_formulas.test_theorem_6_is_repaired_by_one_factor, t) for t in (1, 2)),
            test_formulas.test_the_checker_rounds_the_sympy_statement_up,
        ],
    ),
    "predictions": (
        [Spectrum.prediction_radii],
        [test_formulas.test_the_bound_on_predictions_is_that_of_the_proof],
    ),
    "variance-constants": (
        [variance.variance_of, variance._covariances, Poisson.bias.fget, Poisson.mass.fget],
        seeded(test_constants.test_the_variance_constants_are_those_of_the_specification),
    ),
    "moment-constants": (
        [moment.derive_moment, moment.gaussian_spread, moment._recursion, moment._Solver.solve],
        [
            partial(test_moment.test_the_constants_are_those_of_the_theorem, kind, shaped)
            for kind, shaped in (("probabilistic", True), ("signed", False))
        ],
    ),
    "martingale-constants": (
        [martingale.increment_bounds, martingale._average_variance],
        seeded(test_constants.test_the_martingale_constants_are_those_of_the_specification),
    ),
}


def replacements(node):
    """What may stand in place of this node."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        yield from (ast.Constant(node.value + step) for step in (1, -1))
    elif isinstance(node, ast.BinOp):
        yield node.left
        if isinstance(node.op, ast.Add | ast.Mult):
            yield node.right
        elif isinstance(node.op, ast.Sub):
            yield ast.UnaryOp(ast.USub(), node.right)
    elif isinstance(node, ast.AugAssign):
        yield ast.Pass()


class Replace(ast.NodeTransformer):
    def __init__(self, old, new):
        self.old, self.new = old, new

    def visit(self, node):
        return self.new if node is self.old else self.generic_visit(node)


def mutants(function):
    """(description, code) of each single change to the function's body."""
    [definition] = ast.parse(textwrap.dedent(inspect.getsource(function))).body
    definition.decorator_list, definition.returns = [], None
    for argument in definition.args.args:
        argument.annotation = None
    for index, node in enumerate(ast.walk(definition)):
        for new in replacements(node):
            tree = copy.deepcopy(definition)
            tree = Replace(list(ast.walk(tree))[index], new).visit(tree)
            scope = dict(function.__globals__)
            exec(ast.unparse(ast.fix_missing_locations(tree)), scope)
            change = f"line {node.lineno}: {ast.unparse(node)} → {ast.unparse(new)}"
            yield f"{function.__qualname__}, {change}", scope[definition.name].__code__


def passes(tests):
    theorem4.least_exponent.cache_clear()
    try:
        for test in tests:
            test()
    except Exception:
        return False
    return True


def main(names):
    for name in names or TARGETS:
        functions, tests = TARGETS[name]
        assert passes(tests), f"{name} fails unchanged"
        missed, count = [], 0
        for function in map(inspect.unwrap, functions):
            original = function.__code__
            for description, code in list(mutants(function)):
                function.__code__ = code
                count += 1
                missed += [description] * passes(tests)
            function.__code__ = original
        print(f"{name}: {count - len(missed)} of {count} caught", *missed, sep="\n  ", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
