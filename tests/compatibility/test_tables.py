"""Stored tables in which an apostrophe keeps a name from being run as a formula."""

from pathlib import Path

from verified_spectral import Basis, hankel

STORED = Path(__file__).with_name("tables")


def test_a_log_keeps_its_names():
    basis = Basis.up_to(["-1/+a", "-1/@b", "=1+1/+a", "=1+1/@b"], 1, 0)
    assert hankel(STORED / "guarded-log.tsv", basis)[1:, 0].tolist() == [0, 1, 1, 0]


def test_a_trajectory_keeps_its_names():
    basis = Basis.up_to(["=1+1", "-1", "heavy rain"], 1, 0)
    assert hankel(STORED / "guarded-trajectory.csv", basis)[1:, 0].tolist() == [0.5, 0.25, 0.25]
