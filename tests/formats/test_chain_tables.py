import gzip
from fractions import Fraction

import pytest

from tests.paths import CASES
from verified_spectral import load
from verified_spectral.core.weighted import origin_of

MATRIX = [["0.7", "0.2", "0.1"], ["0.25", "0.5", "0.25"], ["0", "0.375", "0.625"]]
BARE = "0.7,0.2,0.1\n0.25,0.5,0.25\n0,0.375,0.625\n"
NAMED = "from,a,b,c\na,0.7,0.2,0.1\nb,0.25,0.5,0.25\nc,0,0.375,0.625\n"
NUMBERS, LETTERS = ("0", "1", "2"), ("a", "b", "c")


def steps(chain):
    """P[i][j] = f(ij)/f(i), since a chain emits the state it enters."""
    states = range(chain.states)
    return [[chain.weight([i, j]) / chain.weight([i]) for j in states] for i in states]


def each_line(pattern, text=BARE):
    return "".join(pattern.format(line, i=i) + "\n" for i, line in enumerate(text.splitlines()))


SAME_CHAIN = {
    "plain": (BARE, NUMBERS),
    "no last line end": (BARE.strip(), NUMBERS),
    "CRLF": (BARE.replace("\n", "\r\n"), NUMBERS),
    "CR": (BARE.replace("\n", "\r"), NUMBERS),
    "byte-order mark": (BARE.encode("utf-8-sig"), NUMBERS),
    "gzip": (gzip.compress(BARE.encode()), NUMBERS),
    "decimal commas": (BARE.replace(",", ";").replace(".", ","), NUMBERS),
    "decimal commas, tabs": (BARE.replace(",", "\t").replace(".", ","), NUMBERS),
    "decimal commas, spaces": (BARE.replace(",", " ").replace(".", ","), NUMBERS),
    "decimal commas, quoted": (each_line('"{}"').replace(",", '","').replace(".", ","), NUMBERS),
    "spaces": (each_line("  {} ").replace(",", "   "), NUMBERS),
    "stray spaces": (NAMED.replace(",", " ,\t"), LETTERS),
    "blank lines": ("\n" + NAMED.replace("\n", "\n\n") + ",,,\n", LETTERS),
    "trailing delimiters": (each_line("{},,", NAMED), LETTERS),
    "margin": (each_line(",{}", NAMED), LETTERS),
    "Excel's declaration": ("sep=;\n" + NAMED.replace(",", ";"), LETTERS),
    "comment": ("# weather, by day, in all\n" + BARE, NUMBERS),
    "Markdown": (
        each_line("|{}|", NAMED.replace("\n", "\n---,---,---,---\n", 1)).replace(",", "|"),
        LETTERS,
    ),
    "other numerals": ("70%,1/5,1E-1\n.25,+0.50,25 %\n0.0,3/8,6.25e-1\n", NUMBERS),
    "row names": (NAMED.split("\n", 1)[1], LETTERS),
    "empty corner": (NAMED.replace("from", ""), LETTERS),
    "no corner": (NAMED.replace("from,", ""), LETTERS),
    "other letter case": (NAMED.replace("from,a,b,c", "FROM,A,B,C"), LETTERS),
    "columns in another order": (
        ",c,a,b\na,0.1,0.7,0.2\nb,0.25,0.25,0.5\nc,0.625,0,0.375\n",
        LETTERS,
    ),
    "names last": ("a,b,c,from\n.7,.2,.1,a\n.25,.5,.25,b\n0,.375,.625,c\n", LETTERS),
    "pandas": (",0,1,2\n" + each_line("{i},{}"), NUMBERS),
    "pandas, named columns": (",a,b,c\n" + each_line("{i},{}"), LETTERS),
    "R": (NAMED.replace("from,a,b,c", '"","V1","V2","V3"'), LETTERS),
}
WITH_NOTICE = {
    "title": ("Weather, by day\n\n" + NAMED, LETTERS, "line 1"),
    "title with a year": ("Year,2024\n" + BARE, NUMBERS, "line 1"),
    "title, semicolons": ("Wetter, täglich;;\n" + BARE.replace(",", ";"), NUMBERS, "line 1"),
    "column names": ("a,b,c\n" + BARE, LETTERS, "names"),
    "bands": ("0-9,10-19,20+\n" + BARE, ("0-9", "10-19", "20+"), "names"),
    "title like names": ("Rain, Oslo, by day\n" + BARE, ("Rain", "Oslo", "by day"), "a title"),
    "footer": (BARE + "Source: a survey\n", NUMBERS, "line 4"),
    "numbered header": ("1,2,3\n" + BARE, ("1", "2", "3"), "names"),
    "total row": (NAMED + "Total,0.95,1.075,0.975\n", LETTERS, "totals"),
    "total column": (each_line("{},1", NAMED).replace("c,1", "c,Sum"), LETTERS, "'Sum'"),
    "remarks": (each_line("{},ok", NAMED), LETTERS, "column 5"),
    "empty cell": (BARE.replace("\n0,", "\n,"), NUMBERS, "empty cells"),
}


@pytest.mark.parametrize("form", SAME_CHAIN)
def test_each_way_of_saving_gives_the_same_chain(saved, form):
    content, alphabet = SAME_CHAIN[form]
    chain = load(saved(content, "chain.csv"), strict=True)
    assert (chain.alphabet, chain.notices) == (alphabet, ())
    assert steps(chain) == [[Fraction(cell) for cell in row] for row in MATRIX]


@pytest.mark.parametrize("form", WITH_NOTICE)
def test_what_is_skipped_or_assumed_is_said(saved, form):
    content, alphabet, words = WITH_NOTICE[form]
    chain = load(saved(content, "chain.csv"))
    assert chain.alphabet == alphabet
    assert steps(chain) == steps(load(MATRIX))
    (notice,) = chain.notices
    assert words in notice


@pytest.mark.parametrize("delimiter", " ;|\t")
@pytest.mark.parametrize("title", ["", "Weather, by day\n"])
def test_decimal_commas_are_no_delimiters(saved, title, delimiter):
    text = title + "0,1 0,9\n0,4 0,6\n".replace(" ", delimiter)
    assert load(saved(text)) == load([[0.1, 0.9], [0.4, 0.6]])


def test_a_chain_starts_uniformly_and_emits_the_state_it_enters(saved):
    chain = load(saved("0,1\n0.5,0.5\n"))
    assert [chain.weight(word) for word in ("0", "1", "00")] == [0.25, 0.75, 0]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("0.5,0.5\n0.5,0.6\n", "row 1 (line 2): the probabilities sum to 1.1, not 1"),
        ("a,b\n0.5,0.5\n0.5,0.6\n", "row 'b' (line 3)"),
        ("1.5,-0.5\n0.5,0.5\n", "line 1, column 2: the probability -0.5 is negative"),
        ("90,10\n40,60\n", "percentages"),
        ("9,1\n4,16\n", "counts"),
        ("0.5,0.5\n0.5,NaN\n", "line 2, column 2: 'NaN' is not a number"),
        (",a,b\na,n/a,1\nb,0.5,0.5\n", "line 2, column 2: 'n/a' is not a number"),
        ("a,0,1\nb,0.5,NA\n", "line 2, column 3: 'NA' is not a number"),
        ("0.5,0.5\n#REF!,0.5\n", "'#REF!' is not a number"),
        ("0.5,0.5\n1e999999999,0\n", "exponent"),
        ("0.5,0.5\n0.5,0.5\n0.5,0.5\n", "3 rows and 2 columns"),
        ("0,0.5,0.5\n0,0.5,0.5\n", "2 rows and 3 columns"),
        ("0,9,0,1\n0,4,0,6\n", "decimal commas"),
        (BARE.replace(",0.25\n", "\n"), "line 2: it has 2 cells"),
        (BARE.replace(",0.25\n", ",0.25,0.5\n"), "line 2: it has 4 cells"),
        ("0,1\n0.5,0.5\nx,y\n", "line 3: expected numbers"),
        (NAMED.replace("\nc,", "\nd,"), "the columns are named"),
        ("a,a,c\n" + BARE, "'a' appears twice"),
        (NAMED.replace("from", "to\\from"), "transpose"),
        ('"a,b\n0.5,0.5\n0.5,0.5\n', "line 1: a quotation mark is never closed"),
        ("just some words\n", "no known model format"),
        (" \n", "it is empty"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\x00", "spreadsheet"),
        (b"\x80\x04\x95\x11\x00\x00", "pickle"),
        (b"\x00\x00\x01\x02\x03", "not text"),
        (gzip.compress(BARE.encode(), mtime=0)[:-9], "cannot read it"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(saved, refusal, content, words):
    assert words in refusal(load, saved(content, "chain.csv"))


@pytest.mark.parametrize(
    ("entry", "is_rounding"), [("0.505", True), ("0.495", True), ("0.5051", False)]
)
def test_rounding_ends_at_half_a_percent(saved, refusal, entry, is_rounding):
    path = saved(f"0.5,{entry}\n0.25,0.75\n")
    assert "row 0" in refusal(load, path, strict=True)
    if is_rounding:
        assert origin_of(load(path)).repaired
        assert steps(load(path))[0][0] == Fraction(1, 2) / (Fraction(1, 2) + Fraction(entry))
    else:
        assert "sum to 1.0051" in refusal(load, path)


def test_a_repair_that_may_hide_a_transposition_says_so(saved):
    assert "transposed" in load(saved("0.9,0.101\n0.1,0.899\n")).notices[-1]


@pytest.mark.parametrize(
    ("name", "alphabet", "first_row"),
    [
        ("chain.xlsx", ("sun", "rain", "fog"), ["0.8", "0.15", "0.05"]),
        ("chain_matrix_market.mtx", NUMBERS, ["0.8", "0.15", "0.05"]),
        ("chain_scipy_dia.npz", NUMBERS, ["0.8", "0.15", "0.05"]),
        ("chain_edge_list.csv", ("0", "1"), ["0", "1"]),
        ("chain_dash_for_zero.csv", ("a", "b"), ["0", "1"]),
        ("chain_R_mangled_names.csv", ("light rain", "2 dry"), ["0.9", "0.1"]),
    ],
)
def test_chains_from_other_tools(name, alphabet, first_row):
    chain = load(CASES / "faults" / name)
    assert (chain.alphabet, steps(chain)[0]) == (alphabet, list(map(Fraction, first_row)))


def test_counts_need_the_option_that_the_refusal_names(refusal):
    path = CASES / "faults" / "chain_counts.csv"
    assert "--counts" in refusal(load, path)
    chain = load(path, counts=True, strict=True)
    assert steps(chain)[0] == [Fraction(4, 13), Fraction(5, 13), Fraction(4, 13)]
    assert load([[4, 5, 4], [4, 5, 3], [4, 3, 7]], counts=True).weight([1, 2]) == chain.weight(
        [1, 2]
    )


@pytest.mark.parametrize(
    ("name", "words"), [("prism_combined.pexp", "combined export"), ("prism_pomdp.tra", "POMDP")]
)
def test_a_format_that_is_not_read_is_named(refusal, name, words):
    assert words in refusal(load, CASES / "faults" / name)


@pytest.mark.parametrize("form", ["csv", "pomdp"])
def test_a_row_of_unrelated_denominators_is_refused(saved, refusal, form):
    row = [f"{10**9 + n}/{10**13 + 2 * n + 1}" for n in range(10_000)]
    text = "states: 10000 actions: 1 observations: 1 O: * uniform T: * identity T: 0 : 0 "
    text += " ".join(row)
    if form == "csv":
        text = "source,target,weight\n" + "".join(f"0,{n},{p}\n" for n, p in enumerate(row))
    assert "round the weights to decimals" in refusal(load, saved(text, f"m.{form}"))
