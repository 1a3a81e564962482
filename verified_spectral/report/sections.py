"""The sections of an audit's page. One that does not apply is a sentence that says why."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from verified_spectral.api.certificate import findings_of
from verified_spectral.api.findings import constant_table, radius_table
from verified_spectral.auditing.result import (
    Audit,
    details_of,
    deviation_table,
    fault_table,
    rounded_up,
    verdict_table,
)
from verified_spectral.auditing.setup import Setup
from verified_spectral.common.display import Table
from verified_spectral.common.numbers import directed_text
from verified_spectral.common.wording import counted
from verified_spectral.core.basis import block_of
from verified_spectral.core.matrices import FloatArray
from verified_spectral.report import plots
from verified_spectral.report.growth import Growth, fresh_seed

_MOST_SINGULAR_VALUES = 40
_MOST_LISTED_POWERS = 40


@dataclass(frozen=True)
class Content:
    # The plot's caption, or the section's only words.
    text: str
    plot: Markup | None = None
    tables: Sequence[Table] = ()
    plotted: Table | None = None


def evidence_content(audit: Audit) -> Content:
    evidence = details_of(audit).evidence
    if evidence is None:
        return Content("The e-process tests data and samplers, and was not run here.")
    text = (
        "The logarithm of what bets against the model's predictions have won. On data from the "
        "model, it ever reaches the line with probability at most "
        f"{rounded_up(audit.tests[-1].false_alarm_rate)}. The bets test {evidence.scope}."
    )
    if evidence.peak == np.inf:
        text += " An impossible step ends the curve."
    rows = [[f"{steps:,}", f"{value:,.2f}"] for steps, value in evidence.curve]
    tables = [fault_table(audit), verdict_table(audit)]
    plotted = Table(["symbols", "evidence, in nats"], rows)
    return Content(text, Markup(plots.evidence_plot(evidence)), tables, plotted)


def growth_content(audit: Audit, setup: Setup, growth: Growth) -> Content:
    found, points, unit = findings_of(audit.certificate), growth.points, f"{setup.scenario.unit}s"
    names = list(dict.fromkeys(name for point in points for name in point.radii))
    if audit.judged == "predictions":
        measure, text = "largest error of a word", "The error of learned words of 1 or 2 symbols"
    elif audit.judged == "long-run":
        measure, text = "error of the learned block", "The error of the learned model's own block"
    else:
        measure, text = (
            "error ‖Ĥ − H̄‖₂",
            "The error in the frequencies of words (the Hankel block's, in the spectral norm)",
        )
    if setup.data is None:
        text += f", in {counted(audit.runs, 'run')} at the audit's length"
        if len(points) > 1:
            text += f" and {len(points[0].errors):,} fresh ones at each shorter length"
    else:
        text += f", on the data's first t {unit}"
    chance = directed_text(found.query.delta, True)
    if names:
        text += f". At each length, a radius fails with probability at most {chance}."
        text += " The verdict uses the longest alone."
    else:
        text += ". No certified radius applies at these lengths."
    if not all(0 < error < np.inf for point in points for error in point.errors):
        text += " Errors that are zero or not finite are drawn at the ends of the axis."
    by_name = any(name in found.claims.radius for name in names)
    several = audit.runs > 1
    headings = ["t", *(["median error", "95% of errors"] if several else ["error"]), *names]
    rows = [
        [
            f"{point.length:,}",
            *(f"{error:.4g}" for error in plots.quantiles(point.errors)[1 if several else 2 : 3]),
            *(rounded_up(point.radii.get(name)) or "none" for name in names),
        ]
        for point in points
    ]
    return Content(
        f"{text} {growth.gap}",
        Markup(plots.growth_plot(points, measure=measure, unit=unit)),
        [radius_table(found)] if by_name else [],
        Table(headings, rows),
    )


def mixing_content(audit: Audit, setup: Setup) -> Content:
    if setup.scenario.strings:
        return Content("Independent strings need no mixing, so none was certified.")
    found = findings_of(audit.certificate)
    constants = [constant_table(found.claims)]
    if (mixing := found.derived.mixing if found.derived else None) is None:
        period = found.claims.period or 1
        cause = f"The chain has period {period}" if period > 1 else "No power was shown to contract"
        return Content(f"{cause}, so there is no bound Cθᵏ on μₖ to draw.", tables=constants)
    text = (
        "μₖ measures how much the process remembers of its state after k steps. The dots are upper "
        "bounds that the checker derives from the certificate's witnesses, and the line is a "
        "certified bound for every k. C and θ are chosen to make one radius small, so θ "
        "need not be the fastest rate."
    )
    checkpoints = mixing.decay.checkpoints
    listed = checkpoints[:: -(-len(checkpoints) // _MOST_LISTED_POWERS)]
    rows = [[f"{k:,}", directed_text(bound, True)] for k, bound in listed]
    plot = Markup(plots.mixing_plot(mixing))
    return Content(text, plot, constants, Table(["k", "μₖ is at most"], rows))


def spectrum_content(audit: Audit, setup: Setup) -> Content:
    scenario, basis, length, data = (
        setup.scenario,
        audit.certificate.basis,
        setup.length,
        setup.data,
    )
    inner = set(() if scenario.strings else block_of(basis).inner_prefixes)
    rows = [i for i, prefix in enumerate(basis.prefixes) if prefix in inner or not inner]
    target, seed = scenario.target(basis, length), fresh_seed(setup, length)
    block = data.block(basis) if data else scenario.fresh_block(basis, length, seed)
    expected, observed = _singular_values(target[rows]), _singular_values(block[rows])
    radius = audit.radius if data else audit.certificate.radius
    noise = float(np.linalg.norm(block - target, 2))
    text = (
        "Each singular value that stands above the noise shows a state. These are of the Hankel "
        f"block{' on the rows that a spectral learner factorises' * bool(inner)}, from the model "
        f"and as we estimate it from {'the data' if data else 'one more run'}."
    )
    if radius is not None:
        text += (
            " Noise within the radius moves no singular value by more than the radius; the "
            f"estimate has {int((observed > radius).sum())} above it."
        )
    if rank := findings_of(audit.certificate).claims.rank:
        text += f" The certified rank is {rank}."
    if (total := len(expected)) > _MOST_SINGULAR_VALUES:
        text += f" These are the largest {_MOST_SINGULAR_VALUES} of {total:,}."
    expected, observed = expected[:_MOST_SINGULAR_VALUES], observed[:_MOST_SINGULAR_VALUES]
    listed = [[i + 1, f"{expected[i]:.4g}", f"{observed[i]:.4g}"] for i in range(len(expected))]
    return Content(
        f"{text} The values are floating point.",
        Markup(plots.spectrum_plot(expected, observed, radius=radius, noise=noise)),
        plotted=Table(["i", "model", "estimate"], listed),
    )


def _singular_values(block: FloatArray) -> FloatArray:
    """What is below rounding error counts as zero."""
    values = np.linalg.svd(block, compute_uv=False)
    return np.where(values > values[0] * 1e-13, values, 0.0)


def deviation_content(audit: Audit) -> Content:
    if not audit.deviations:
        return Content("No words were compared.")
    if not any(audit.errors):
        return Content("No word deviates at all.")
    what = {
        "hankel": "The frequencies of words, against the model's",
        "long-run": "The learned model's long-run frequencies of words, against the true one's",
        "predictions": "Learned probabilities, against the model's",
        "exact": "Entries of the learner's block, against ours",
    }[audit.judged]
    where = ", in the run with the largest error" if audit.runs > 1 else ""
    return Content(f"{what}{where}.", tables=[deviation_table(audit)])
