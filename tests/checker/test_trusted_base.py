"""The checker stands alone, and its arithmetic rounds the right way."""

import ast
import json
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest
from flint import arb, fmpq
from hypothesis import given
from hypothesis import strategies as st

from tests.paths import ROOT
from verified_spectral import certify
from verified_spectral.checker.arithmetic.rounding import (
    lower,
    root_up,
    round_down,
    round_up,
    upper,
)
from verified_spectral.checker.inputs.parsing import parse_number
from verified_spectral.common.numbers import directed_float, directed_text

CHECKER = ROOT / "verified_spectral" / "checker"
near_one = st.integers(1, 10**40).map(lambda n: 1 - Fraction(1, 3 * n))
rationals = (st.fractions() | near_one).map(lambda x: fmpq(x.numerator, x.denominator))


def test_a_copy_of_the_folder_checks_certificates(tmp_path):
    shutil.copytree(CHECKER, tmp_path / "checker")
    # The project is installed, so importing it must be made to fail.
    (tmp_path / "verified_spectral.py").write_text("raise ImportError")
    for name in ("sticky", "clock", "tiger"):
        certify(name).save(tmp_path / f"{name}.json")
    forged = json.loads((tmp_path / "sticky.json").read_text())
    forged["claims"]["radius"]["best"] = "1/100"
    (tmp_path / "forged.json").write_text(json.dumps(forged))
    for name, code in {"sticky": 0, "clock": 0, "tiger": 0, "forged": 1, "absent": 2}.items():
        command = [sys.executable, "-O", "-m", "checker", f"{name}.json"]
        assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == code


@pytest.mark.parametrize("path", sorted(CHECKER.rglob("*.py")), ids=lambda path: path.stem)
def test_no_float_no_assert_and_no_other_library(path):
    for node in ast.walk(ast.parse(path.read_text())):
        assert not isinstance(node, ast.Assert)
        assert not (isinstance(node, ast.Constant) and isinstance(node.value, float))
        assert "float" not in (getattr(node, "id", None) or getattr(node, "attr", ""))
        imported = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom) and node.level == 0:
            imported = [node.module]
        allowed = {"flint", "numpy", *sys.stdlib_module_names}
        assert {name.split(".")[0] for name in imported} <= allowed


@given(rationals)
def test_rounding_is_outward_and_tight(value):
    assert lower(arb(value)) <= value <= upper(arb(value))
    assert round_down(value) <= value <= round_up(value)
    assert round_up(value) - round_down(value) <= abs(value) / 10**10
    assert value >= 1 or round_up(value) < 1
    assert value**2 <= root_up(value**2) ** 2


@given(rationals)
def test_floats_and_text_stay_on_the_safe_side(value):
    exact = Fraction(str(value))
    for up, sign in ((True, 1), (False, -1)):
        number, text = directed_float(value, up), directed_text(value, up).replace(",", "")
        assert all(sign * (Fraction(form) - exact) >= 0 for form in (number, repr(number), text))
        assert Fraction(text) == pytest.approx(exact, rel=1e-3)


@given(st.decimals(allow_nan=False, allow_infinity=False).filter(lambda x: abs(x.adjusted()) < 500))
def test_decimals_are_read_exactly(decimal):
    assert Fraction(str(parse_number(str(decimal)))) == Fraction(decimal)


def test_a_vanishing_ball_is_still_bounded():
    tiny = arb(2) ** -(10**9)
    assert lower(tiny) <= 0 < upper(tiny)
    assert lower(-tiny) < 0 <= upper(-tiny)
