"""Draws the README's picture: `python docs/radii.py [FILE.svg]`."""

import sys
from pathlib import Path

from verified_spectral.auditing.run import Request, perform
from verified_spectral.common.files import write_text
from verified_spectral.report.growth import measure_growth
from verified_spectral.report.plots import growth_plot
from verified_spectral.report.samples import Samples

request = Request(model="sticky", length=1_000_000)
audit = perform(request)
growth = measure_growth(audit, Samples(request, audit.certificate.basis))
picture = growth_plot(growth.points, measure="Hankel block's error", unit="windows", height=3)
write_text(sys.argv[1] if sys.argv[1:] else Path(__file__).with_suffix(".svg"), picture)
