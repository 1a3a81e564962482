"""Draws the README's picture: `python docs/radii.py [FILE.svg]`."""

import sys
from pathlib import Path

from verified_spectral.auditing.run import perform
from verified_spectral.auditing.setup import Request, prepare
from verified_spectral.common.files import write_text
from verified_spectral.report.growth import measure_growth
from verified_spectral.report.plots import growth_plot

setup = prepare(Request(model="sticky", length=1_000_000))
growth = measure_growth(perform(setup), setup)
picture = growth_plot(growth.points, measure="Hankel block's error", unit="windows", height=3)
write_text(sys.argv[1] if sys.argv[1:] else Path(__file__).with_suffix(".svg"), picture)
