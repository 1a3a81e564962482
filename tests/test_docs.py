"""The manual's examples run, and its links lead somewhere.

Examples of file formats, the doctests in symbolic.md and the file in ledger.md are tested beside
their own code.
"""

import re
import shlex

import pytest

from proofs_check.cli import main as proofs_check
from tests.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def examples(language, wanted):
    return [
        pytest.param(block, id=f"{page.stem}-{index}")
        for page in PAGES
        for index, block in enumerate(blocks(page, language))
        if wanted in block and not block.startswith(">>>")
    ]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", examples("sh", "verified-spectral "))
def test_commands(block, cli):
    for line in block.splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "verified-spectral":
            result = cli(*arguments)
            assert result.code == 0, f"{line}\n{result.err}"


def assert_quotes(quoted, output):
    """A line of … stands for any lines."""
    pattern = ".*".join(map(re.escape, quoted.split("…\n")))
    assert re.match(pattern, output, re.DOTALL), output


@pytest.mark.parametrize("block", examples("console", "$ verified-spectral "))
def test_quoted_output_is_real(block, cli):
    for command in block.split("$ verified-spectral ")[1:]:
        line, _, quoted = command.partition("\n")
        assert_quotes(quoted, cli(*shlex.split(line)).out)


def test_the_readmes_claim_is_refuted_as_quoted(tmp_path, capsys):
    [claim] = [block for block in blocks(PAGES[0], "python") if "Claim(" in block]
    [session] = [block for block in blocks(PAGES[0], "console") if "$ proofs-check" in block]
    (tmp_path / "mine.py").write_text(claim, encoding="utf-8")
    line, _, quoted = session.partition("\n")
    assert proofs_check(shlex.split(line)[2:]) == 1
    assert_quotes(quoted, capsys.readouterr().out)


@pytest.mark.parametrize("block", examples("python", "verified_spectral"))
def test_python(block, tmp_path):
    names = {"__name__": "example"}
    exec(compile(block, "example", "exec"), names)
    for name, function in names.items():
        if name.startswith("test_"):
            function(*[tmp_path] * (f"def {name}(tmp_path)" in block))


def anchors(page):
    text = page.read_text(encoding="utf-8")
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    slugs = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
    return slugs | set(re.findall(r'<a id="(.*?)"', text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    for path, anchor in re.findall(
        r"\]\(([\w./-]*\.\w+|(?=#))#?([\w-]*)\)", page.read_text("utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in readme] == []


def test_the_architecture_page_lists_the_layers():
    package = ROOT / "verified_spectral"
    present = {path.stem for path in package.iterdir() if path.name[0] != "_"} - {"py"}
    table = (ROOT / "docs" / "architecture.md").read_text("utf-8").split("## Reading")[0]
    assert set(re.findall(r"^\| `(\w+)(?:/|\.py)` \|", table, re.MULTILINE)) == present
