"""The plots of an audit."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from verified_spectral.auditing.eprocess.process import Evidence
from verified_spectral.auditing.result import quantile
from verified_spectral.checker.mixing.rates import Mixing
from verified_spectral.core.matrices import FloatArray, to_float
from verified_spectral.report import drawing
from verified_spectral.report.drawing import BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from verified_spectral.report.growth import Point

_RADII = {
    "theorem3": ("Theorem 3, as printed", PURPLE, "s"),
    "sharpened": ("sharpened", ORANGE, "D"),
    "variance": ("variance", BLUE, "^"),
    "martingale": ("martingale", GREY, "v"),
    "moment": ("moment", GREEN, "o"),
    "theorem4": ("Theorem 4", GREEN, "o"),
    "any start": ("radius from any start", GREEN, "o"),
    "twice the radius": ("twice the radius", GREEN, "o"),
    "predictions": ("bound on predictions", GREEN, "o"),
}
# A log axis shows values between these, and the rest are drawn at its ends.
_LEAST, _GREATEST = 1e-16, 1e100
# The mixing plot ends where both bounds are below this.
_MIXED = 1e-4
_MOST_MARKS = 50


def evidence_plot(evidence: Evidence) -> str:
    steps, values = np.array(evidence.curve).T
    finite = np.isfinite(values)

    def draw(axes: Axes) -> None:
        axes.plot(steps[finite], values[finite], color=BLUE, marker=".", label="evidence")
        axes.axhline(evidence.threshold, color=RED, label="decisive")
        if evidence.alarm is not None:
            axes.axvline(evidence.alarm, color=RED, linestyle=":", label="alarm")
        # Linear near the line and logarithmic beyond, since a plain fault wins thousands of nats.
        axes.set_yscale("symlog", linthresh=10 ** math.ceil(math.log10(1 + evidence.threshold)))
        axes.set(
            xlabel="symbols read", ylabel="evidence, in nats", xlim=(0, 1.03 * max(steps[-1], 1))
        )
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))

    return drawing.svg(draw, "The evidence against the model, along the data", height=2.9)


def growth_plot(points: Sequence[Point], *, measure: str, unit: str, height: float = 3.6) -> str:
    """Each radius, above the errors at each length. `measure` and `unit` label the axes."""

    def draw(axes: Axes) -> None:
        for name in dict.fromkeys(name for point in points for name in point.radii):
            label, colour, marker = _RADII.get(name, (name, GREY, "x"))
            held = [(point.length, point.radii[name]) for point in points if name in point.radii]
            axes.plot(*zip(*held, strict=True), color=colour, marker=marker, label=label)
        lengths = np.array([float(point.length) for point in points])
        least, median, high, most = np.clip(
            [quantiles(point.errors) for point in points], _LEAST, _GREATEST
        ).T
        if any(len(point.errors) > 1 for point in points):
            axes.plot(lengths, high, color=RED, marker="o", mfc="none", label="95% of errors")
            axes.plot(lengths, median, color=RED, linestyle=":", marker="_", label="median error")
            # An error of zero would stretch the axis for nothing.
            least = np.where(least > _LEAST, least, median / 30)
            axes.vlines(lengths, least, most, color=RED, alpha=0.25, lw=7, label="all errors")
        else:
            axes.plot(lengths, most, color=RED, marker="o", mfc="none", label="error")
        axes.set(xscale="log", yscale="log", xlabel=f"t, the number of {unit}", ylabel=measure)
        drawing.label_logarithmic(axes.xaxis)
        drawing.label_logarithmic(axes.yaxis)

    return drawing.svg(draw, "Observed errors and certified radii as t grows", height=height)


def quantiles(errors: Sequence[float]) -> list[float]:
    """The least error, those that half and 95% of the runs do not exceed, and the greatest."""
    return [quantile(errors, percent) for percent in (0, 50, 95, 100)]


def mixing_plot(mixing: Mixing) -> str:
    constant = to_float(mixing.constant)
    gap = to_float(1 - mixing.theta)
    rate = -math.log1p(-gap) if gap < 0.5 else -math.log(max(to_float(mixing.theta), _LEAST))
    bounds = [(0.0, 1.0), *((float(k), to_float(mu)) for k, mu in mixing.decay.checkpoints)]
    end = next((i for i, (_, mu) in enumerate(bounds) if mu < _MIXED), len(bounds) - 1)
    steps, values = np.array(bounds[: end + 1 : math.ceil((end + 1) / _MOST_MARKS)]).T
    # Far enough to see the envelope fall, even if one power was enough to certify it.
    reach = max(steps[-1], math.ceil(math.log(10 * constant) / rate))
    floor = _MIXED / 100

    def draw(axes: Axes) -> None:
        grid = np.linspace(0, reach, 200)
        axes.plot(grid, constant * np.exp(-rate * grid).clip(_LEAST), color=BLUE, label="Cθᵏ")
        tiny = values < floor
        axes.plot(steps[~tiny], values[~tiny], "o", color=GREEN, ms=3.5, label="bound on μₖ")
        if tiny.any():
            label = f"μₖ below {drawing.tick_text(floor)}"
            axes.plot(steps[tiny], np.full(tiny.sum(), floor), "v", color=GREEN, label=label)
        axes.set(yscale="log", xlabel="k, the number of steps", ylabel="μₖ")
        axes.set_ylim(max(axes.get_ylim()[0], floor / 3), 1.5 * constant)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.xaxis.set_major_formatter(FuncFormatter(drawing.tick_text))
        drawing.label_logarithmic(axes.yaxis)

    return drawing.svg(draw, "Mixing coefficients under their geometric bound", height=2.9)


def spectrum_plot(
    expected: FloatArray, observed: FloatArray, *, radius: float | None, noise: float
) -> str:
    """`radius` is certified, and `noise` is an observed error."""
    ranks = np.arange(1, len(expected) + 1)
    shown = [value for value in (*observed, radius, noise) if value and value > 1e4 * _LEAST]
    floor = min(shown, default=1e-6) / 5

    def draw(axes: Axes) -> None:
        tiny = expected < floor
        axes.plot(ranks[~tiny], expected[~tiny], "o", color=BLUE, ms=8, mfc="none", label="model")
        if tiny.any():
            bottom = np.full(tiny.sum(), floor)
            axes.plot(
                ranks[tiny], bottom, "v", color=BLUE, mfc="none", label="model, off the scale"
            )
        axes.plot(ranks, observed.clip(floor), "x", color=RED, label="estimate")
        if radius is not None:
            axes.axhline(max(radius, floor), color=GREEN, label="certified radius")
        axes.axhline(max(noise, floor), color=RED, linestyle=":", label="estimate's error")
        axes.set(yscale="log", xlabel="i", ylabel="singular value σᵢ", xlim=(0.5, len(ranks) + 0.5))
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
        drawing.label_logarithmic(axes.yaxis)

    return drawing.svg(draw, "Singular values against the noise level", height=2.9)
