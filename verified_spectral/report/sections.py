"""The sections of an audit's page. One that does not apply is a sentence that says why."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from verified_spectral.api.certificate_wording import CONSTANT_HEADINGS, constant_rows, radius_table
from verified_spectral.auditing.result import Audit
from verified_spectral.auditing.wording import DEVIATION_HEADINGS, deviation_rows, rounded_up
from verified_spectral.common.display import Table
from verified_spectral.common.errors import InputError
from verified_spectral.common.numbers import directed_text
from verified_spectral.common.wording import counted
from verified_spectral.core.basis import block_of
from verified_spectral.core.matrices import FloatArray
from verified_spectral.report import plots
from verified_spectral.report.growth import Growth
from verified_spectral.report.mixing import verified_mixing
from verified_spectral.report.samples import Samples

_MOST_SINGULAR_VALUES = 40
_MOST_LISTED_POWERS = 40


@dataclass(frozen=True)
class Content:
    # The plot's caption, or the section's only words.
    text: str
    plot: Markup | None = None
    tables: Sequence[Table] = ()
    plotted: Table | None = None


def growth_content(audit: Audit, samples: Samples, growth: Growth) -> Content:
    request, points = samples.request, growth.points
    unit = "strings" if request.strings else "windows"
    names = list(dict.fromkeys(name for point in points for name in point.radii))
    if audit.judged == "predictions":
        measure, text = "largest error of a word", "The error of learned words of 1 or 2 symbols"
    else:
        measure, text = "error ‖Ĥ − H̄‖₂", "The Hankel block's error in the spectral norm"
    if request.data is None:
        text += f", in {counted(audit.runs, 'run')} at the audit's length"
        if len(points) > 1:
            text += f" and {len(points[0].errors):,} fresh ones at each shorter length"
    else:
        text += f", on the data's first t {unit}"
    chance = directed_text(audit.certificate._query.delta, True)
    if names:
        text += f". At each length, a radius fails with probability at most {chance}."
        text += " The verdict uses the longest alone."
    else:
        text += ". No certified radius applies at these lengths."
    if not all(0 < error < np.inf for point in points for error in point.errors):
        text += " Errors that are zero or not finite are drawn at the ends of the axis."
    by_name = any(name in audit.certificate._claims["radius"] for name in names)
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
        [Table(*radius_table(audit.certificate))] if by_name else [],
        Table(headings, rows),
    )


def mixing_content(audit: Audit) -> Content:
    certificate = audit.certificate
    if certificate._query.strings:
        return Content("Independent strings need no mixing, so none was certified.")
    constants = [Table(CONSTANT_HEADINGS, constant_rows(certificate))]
    mixing = verified_mixing(certificate)
    if mixing is None:
        period = certificate._claims["period"] or 1
        cause = f"The chain has period {period}" if period > 1 else "No power was shown to contract"
        return Content(f"{cause}, so there is no bound Cθᵏ on μₖ to draw.", tables=constants)
    process = "the environment under its policy"
    process = process if "controlled" in certificate._claims else "the process"
    text = (
        f"μₖ measures how much {process} remembers of its state after k steps. The dots are upper "
        "bounds that the checker derives from the certificate's witnesses, and the line is a "
        "certified bound for every k. C and θ are chosen to make Theorem 3's radius small, so θ "
        "need not be the fastest rate."
    )
    checkpoints = mixing.decay.checkpoints
    listed = checkpoints[:: -(-len(checkpoints) // _MOST_LISTED_POWERS)]
    rows = [[f"{k:,}", directed_text(bound, True)] for k, bound in listed]
    plot = Markup(plots.mixing_plot(mixing))
    return Content(text, plot, constants, Table(["k", "μₖ is at most"], rows))


def spectrum_content(audit: Audit, samples: Samples) -> Content:
    certificate, request = audit.certificate, samples.request
    basis, length, claims = certificate.basis, certificate._query.length, certificate.summary()
    inner = set(() if request.strings else block_of(basis).inner_prefixes)
    rows = [i for i, prefix in enumerate(basis.prefixes) if prefix in inner or not inner]
    target = samples.experiment(length).target(basis)
    expected = _singular_values(target[rows])
    radius = claims["radius"]["best"] if request.data is None else audit.radius
    text = "The Hankel block" + (" on U′ × V, which Algorithm 1 factorises," if inner else ",")
    try:
        block = samples.block(length)
    except InputError as error:
        observed, noise = np.empty(0), None
        text += f" from the model. The estimate is left out ({error})."
    else:
        observed, noise = _singular_values(block[rows]), float(np.linalg.norm(block - target, 2))
        source = "one more run" if request.data is None else "the data"
        text += f" from the model and as we estimate it from {source}."
        if radius is not None:
            text += (
                " Noise within the radius moves no singular value by more than the radius; the "
                f"estimate has {int((observed > radius).sum())} above it."
            )
    if claims["rank"]:
        text += f" The certified rank is {claims['rank']}."
    if (total := len(expected)) > _MOST_SINGULAR_VALUES:
        text += f" These are the largest {_MOST_SINGULAR_VALUES} of {total:,}."
    expected, observed = expected[:_MOST_SINGULAR_VALUES], observed[:_MOST_SINGULAR_VALUES]
    columns = {"model": expected} | ({"estimate": observed} if len(observed) else {})
    listed = [
        [i + 1, *(f"{column[i]:.4g}" for column in columns.values())] for i in range(len(expected))
    ]
    return Content(
        f"{text} The values are floating point.",
        Markup(plots.spectrum_plot(expected, observed, radius=radius, noise=noise)),
        plotted=Table(["i", *columns], listed),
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
        "hankel": "Entries of the estimated block, against the model's",
        "predictions": "Learned probabilities, against the model's",
        "exact": "Entries of the learner's block, against ours",
    }[audit.judged]
    where = ", in the run with the largest error" if audit.runs > 1 else ""
    return Content(f"{what}{where}.", tables=[Table(DEVIATION_HEADINGS, deviation_rows(audit))])
