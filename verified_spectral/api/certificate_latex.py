"""A certificate's constants and radii as a table for a paper."""

from collections.abc import Iterator

from verified_spectral.api.findings import Findings
from verified_spectral.checker import Claims, Lower, Upper, render
from verified_spectral.common import latex
from verified_spectral.common.numbers import directed_text


def latex_table(findings: Findings) -> str:
    query = findings.query
    rows = [(name, _bound(bound)) for name, bound in _bounds(findings.claims) if bound is not None]
    setting = rf"Certified, at $t = {query.length}$ and $\delta = {query.delta}$"
    return latex.table(("Quantity", setting), rows)


def _bounds(claims: Claims) -> Iterator[tuple[str, Upper | Lower | None]]:
    if mixing := claims.mixing:
        yield r"One-step contraction $\gamma$", mixing.gamma[1]
        yield r"Mixing constant $C$", mixing.C
        yield r"Mixing rate $\theta$", mixing.theta
        yield r"Sum of the mixing coefficients $\Sigma\mu$", mixing.sum_mu
        yield r"Dependence $\eta$", mixing.eta
        yield "Mixing time", mixing.mixing_time[1] if mixing.mixing_time else None
    yield r"Least singular value $\sigma_n$", claims.sigma_n
    for label, bounds in (("Radius", claims.radius), ("Sample size", claims.sample_size or {})):
        yield from ((f"{label}, {latex.escaped(name)}", bound) for name, bound in bounds.items())


def _bound(bound: Upper | Lower) -> str:
    digits, _, power = str(render(bound, directed_text)).replace(",", "{,}").partition("e")
    sign = r"\le" if isinstance(bound, Upper) else r"\ge"
    return f"${sign} {digits}" + (rf" \times 10^{{{int(power)}}}$" if power else "$")
