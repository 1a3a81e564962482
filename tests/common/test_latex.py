import re

import pytest

import verified_spectral as vs
from verified_spectral.common import latex


def test_text_stays_text():
    assert latex.escaped("50% & \\input{x}_1\nθ ≤ Λ") == (
        r"50\% \& \textbackslash{}input\{x\}\_1 $\theta$ $\le$ $\Lambda$"
    )


def test_signs_that_pdflatex_lacks_are_spelled_out():
    assert latex.escaped("H̄ ≈ x⁻¹ ϱ̃ e\u0301") == r"\={H} $\approx$ x$^-$$^1$ \~{$\varrho$} é"


@pytest.mark.parametrize(("rows", "name"), [(2, "tabular"), (41, "longtable")])
def test_a_long_table_can_break(rows, name):
    table = latex.table(("a", "b"), [("1", "2")] * rows)
    assert table.startswith(rf"\begin{{{name}}}{{ll}}")
    assert table.count("1 & 2 \\\\\n") == rows


@pytest.mark.parametrize("length", [1000, 10**14])
def test_a_certificates_table_rounds_each_radius_up(length):
    certificate = vs.certify("sticky", length=length)
    pattern = r"Radius, (\w+) & \$\\le ([\d.]+)(?: \\times 10\^\{(-?\d+)\})?\$"
    rows = re.findall(pattern, certificate.latex())
    radii = {name: radius for name, radius in certificate.summary()["radius"].items() if radius}
    assert {name for name, *_ in rows} == radii.keys()
    for name, digits, power in rows:
        assert 1 - 1e-12 <= float(f"{digits}e{power or 0}") / radii[name] <= 1.002
