"""Files of lists, as people save them and as they get damaged."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.paths import CASES, DATA, needs_data
from verified_spectral import InputError, invite
from verified_spectral.formats.text import folded
from verified_spectral.invite.lists.writing import write_lists

TABLE = 'id,listnum,item\nA,0,dog\nA,0,"bear, polar"\nA,1,cat\nA,1,dog\nB,0,é\n'
LISTS = (("dog", "bear, polar"), ("cat", "dog"), ("é",))
MIXED = "id,listnum,category,item,group\nA,0,animals,dog,x\nA,0,fruit,fig,x\nB,0,Animals,ox,y\n"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")

    def save(content, name="lists.csv"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return save


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        "\ufeff" + TABLE,
        TABLE.replace("\n", "\r\n").encode("utf-16"),
        TABLE.encode("cp1252"),
        TABLE.replace("A,0,dog", "A,00.0,ｄｏｇ"),
        TABLE.replace(",0,", ",before,").replace(",1,", ",after,"),
        f"```csv\n{TABLE}```\n",
        'sep=,\ndog,"bear, polar"\ncat,dog\né\n',
        "Fluency study, wave 2\n\n" + TABLE.upper(),
        TABLE.replace(",", ";").replace("; polar", ", polar"),
        TABLE.replace("dog", "  Dog ").replace("é", "e\u0301"),
        TABLE.replace("B,0", "id,listnum,item\n,,\n# wave 2\nB,0"),
        'item,itemnum,listnum,id\n"bear, polar",10,0,A\ncat,1,1,A\ndog,9,0,A\né,1,0,B\ndog,2,1,A\n',
        'dog,"bear, polar"\ncat,dog,,\né\n',
        'dog "bear, polar"\n# a comment\ncat\tdog\né',
        "dog;bear, polar\ncat; dog\né\n\n",
        "dog\tbear, polar\ncat\tdog\né\t\n",
    ],
)
def test_every_form_gives_the_same_lists(saved, content):
    assert invite.read_lists(saved(content)).lists == LISTS


def test_every_change_is_counted(saved):
    text = "id,listnum,item\nA,0,Dog\nA,0,dgo\nA,0,\nA,1,\nB,0,cat\nA,0,ox\n"
    spelling = saved("\ufeffdig,dgo\n# comment\ndog,DGO\nox,\n", "spelling.csv")
    data = invite.read_lists(saved(text), spelling=spelling)
    assert data.lists == (("dog", "ox"), ("cat",))
    assert data.participants == ("a", "b")
    assert data.notices == (
        "Joined the scattered rows of 1 list in file order.",
        "Tidied the letter case or spaces of 1 item: 'Dog'.",
        "Corrected the spelling of 1 item: 'dgo'.",
        "The spelling file corrects 1 word in more than one way, and the last was used: 'dgo'.",
        "Dropped 1 repeated word from 1 list, keeping each first mention: 'dog'.",
        "Skipped 1 blank item.",
        "Skipped 1 empty list: 'A list 1'.",
    )


@pytest.mark.parametrize("text", ["id,listnum,item\nA,0, dog\nA,0,cat \n", "dog , cat\n"])
def test_stray_spaces_are_counted(saved, text):
    data = invite.read_lists(saved(text))
    assert data.lists == (("dog", "cat"),)
    assert "spaces" in data.notices[0]


def test_a_blank_line_is_an_empty_list(saved):
    assert invite.read_lists(saved("a b\n\nb a\n")).notices == ("Skipped 1 empty list: 'line 2'.",)


def test_categories_and_groups(saved):
    path = saved(MIXED)
    assert invite.read_lists(path, category="ANIMALS").lists == (("dog",), ("ox",))
    both = invite.read_lists(path, category=["animals", "fruit"], group="x")
    assert both.lists == (("dog",), ("fig",))
    assert both.notices == ("Left out 1 row of another group: 'y'.",)


def test_a_models_words_keep_their_spelling(saved):
    assert invite.read_lists(saved("a A OX\n"), words=["A", "a", "Ox"]).lists == (("a", "A", "Ox"),)
    with pytest.raises(InputError, match="could be any of"):
        invite.read_lists(saved("ox\n"), words=["Ox", "OX"])


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", {}, "no list with a word"),
        ("id,listnum,item\n", {}, "no list with a word"),
        (MIXED, {}, "2 categories; choose with --category: 'animals', 'fruit'"),
        (MIXED, {"category": "tools"}, "no row has the category 'tools'"),
        (TABLE, {"group": "x"}, "no column 'group'"),
        ("a b\n", {"category": "x"}, "no category to choose by"),
        ("subject,trial,word\n1,1,dog\n", {}, "no header with the columns 'id', 'listnum', 'item'"),
        ("id,item\n1,dog\n", {}, "no header with the columns"),
        ("A,0,dog\nA,0,cat\nA,0,ox\nA,1,cat\nA,1,ox\nA,1,dog\n", {}, "needs a header"),
        (TABLE + "B,0,bear, polar\n", {}, "line 7: the row has more cells"),
        (TABLE + "B,#N/A,ox\n", {}, "line 7: expected a whole number as listnum"),
        (TABLE + ",0,ox\n", {}, "line 7: the id is missing"),
        (TABLE + 'B,0,"ox\nB,0,cat\nB,0,yak"\n', {}, "line 7: a quotation mark runs on"),
        (MIXED + "B,0,animals,yak\n", {}, "line 5: the row ends before its group"),
        ("a b\nb c\na, c\n", {}, "line 3: words are separated by ',' here"),
        ("a,b\nb,c\na;c\n", {}, "line 3: words are separated by ';' here"),
        ('a "b\nc" d\n', {}, "line 1: a quotation mark is not closed"),
    ],
)
def test_faults_are_named(saved, text, options, message):
    with pytest.raises(InputError, match=f"lists.csv: .*{message}"):
        invite.read_lists(saved(text), **options)


def test_a_spelling_file_may_name_its_columns(saved):
    spelling = saved("Incorrect,Correct,Note\ndgo,dog,common\n", "spelling.csv")
    assert invite.read_lists(saved("dgo ox\n"), spelling=spelling).lists == (("dog", "ox"),)


def test_a_title_among_lists_is_pointed_out(saved):
    notices = invite.read_lists(saved("My study\na,b\nb,a\n")).notices
    assert "Read 1 line as a single word: 'line 1'." in notices


def test_a_bad_spelling_file_is_named(saved):
    with pytest.raises(
        InputError, match=r"spelling\.csv: line 2: expected a row correct,incorrect"
    ):
        invite.read_lists(saved(TABLE), spelling=saved("dog,dgo\na,b,c\nox,oxx\n", "spelling.csv"))


WORDS = st.text("ab '\",;=+-@#|é", min_size=1, max_size=5).map(folded).filter(bool)


@settings(max_examples=150)
@given(
    lists=st.lists(st.lists(WORDS, min_size=1, max_size=4, unique=True), min_size=1, max_size=4),
    name=st.sampled_from(["written.csv", "written.txt"]),
)
def test_written_lists_are_read_back(saved, lists, name):
    path = saved("", name)
    write_lists(path, lists)
    assert invite.read_lists(path).lists == tuple(map(tuple, lists))


@settings(max_examples=300)
@given(
    base=st.sampled_from([TABLE, MIXED, "a,b\nb,c\n", "item,itemnum,listnum,id\nox,1,1,A\n"]),
    edits=st.lists(
        st.tuples(
            st.integers(0, 90),
            st.integers(0, 6),
            st.binary(max_size=3) | st.text('",;\t\n #', max_size=3).map(str.encode),
        ),
        max_size=4,
    ),
)
def test_a_damaged_file_gives_clean_lists_or_names_itself(saved, base, edits):
    content = base.encode()
    for start, cut, inserted in edits:
        content = content[:start] + inserted + content[start + cut :]
    path = saved(content)
    try:
        lists, blamed = invite.read_lists(path).lists, str(path)
    except InputError as error:
        lists, blamed = (), error.file
    assert blamed == str(path)
    assert all(items and all(items) and len(set(items)) == len(items) for items in lists)


@needs_data
def test_snafus_sample():
    folder = DATA / "fluency"
    data = invite.read_lists(
        folder / "snafu_sample.csv",
        category="animals",
        spelling=folder / "animals_snafu_spellfile.csv",
    )
    assert repr(data) == "<WordLists: 297 lists by 82 participants>"
    assert sum(map(len, data.lists)) == 10_752 - 176
    assert "176 repeated words from 103 lists" in data.notices[-1]


@pytest.mark.parametrize(
    ("name", "lists", "people", "notice"),
    [
        ("wide", "dog cat cow, cat dog, cow dog cat pig, dog pig", 4, "each row below line 1"),
        ("commented", "dog cat, cat dog", 2, "2 rows of comments"),
        ("ids_differ_in_case", "dog cat, owl dog", 2, "different participants"),
    ],
)
def test_stored_cases(name, lists, people, notice):
    data = invite.read_lists(CASES / "faults" / f"lists_{name}.csv")
    assert data.lists == tuple(tuple(words.split()) for words in lists.split(","))
    assert len(set(data.participants)) == people
    assert [notice in text for text in data.notices] == [True]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (",0,1,2\n0,dog,cat,ox\n1,cat,dog,\n", {}),
        ("0,1,2\ndog,cat,ox\ncat,dog,\n", {}),
        ('"V1" "V2" "V3"\n"1" "dog" "cat" "ox"\n"2" "cat" "dog" NA\n', {}),
        ("id;group;word1;word2;word3\n7;a;dog;cat;ox\n8;a;cat;dog;NaN\n", {}),
        ("p1,dog,cat,ox\np2,cat,dog\n", {}),
        ("dog,cat,ox\ncat,dog,NA\n", {}),
        ("who,said\na,dog\na,cat\na,ox\nb,cat\nb,dog\n", {"column": "said", "group_by": "who"}),
    ],
)
def test_headers_ids_and_padding_are_no_words(saved, text, options):
    assert invite.read_lists(saved(text), **options).lists == (("dog", "cat", "ox"), ("cat", "dog"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[["dog","cat"],\n["cat","dog"]]', "JSON"),
        ("p1,p2\ndog,cat\ncat,dog\n", "a column for each list"),
        ("subject,trial,word\n1,1,dog\n", "--column"),
        (
            "who,animal\n" + "ann,dog\nann,cat\nann,ox\nbo,cat\nbo,dog\nbo,ox\n",
            "row for each item",
        ),
        ("id,first,second\nann,dog,cat\n", "no header with the columns"),
        ("a b\n" * 2_000_001, "limit of 2,000,000"),
    ],
    ids=lambda value: value[:12],
)
def test_other_forms_are_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        invite.read_lists(saved(text))
