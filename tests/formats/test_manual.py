"""docs/reference/formats.md against the readers."""

import re

from tests.paths import ROOT
from verified_spectral import load
from verified_spectral.checker.inputs import limits as checker_limits
from verified_spectral.formats import limits
from verified_spectral.formats.data.loading import open_data

PAGE = (ROOT / "docs/reference/formats.md").read_text(encoding="utf-8")


def test_the_examples_load(saved):
    *models, strings = re.findall(r"```\w+\n(.*?)```", PAGE, re.DOTALL)
    assert [load(saved(text), strict=True).alphabet for text in models] == [
        ("a", "b"),
        ("0", "1", "2"),
        ("sunny", "light rain"),
    ]
    assert [len(string) for string in open_data(saved(strings)).strings] == [2, 0, 3]


def test_every_limit_is_stated():
    table = PAGE.split("## Limits")[1].replace("2²⁵⁶", f"{2**256:,}")
    stated = set(re.findall(r"\| ([\d,]+)", table))
    for name, value in (vars(limits) | vars(checker_limits)).items():
        assert not name.startswith("MAX_") or f"{value:,}" in stated, name
