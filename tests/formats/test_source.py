"""Encodings and compression, through each reader and each command."""

import bz2
import gzip
import json
import lzma
import random

import pytest

import verified_spectral as vs
from verified_spectral import invite
from verified_spectral.formats.source import BLOCK, Source

CHAIN = "from,café,thé\ncafé,0.9,0.1\nthé,0.4,0.6\n"
NAMES = ("café", "thé")
OTHERS = ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def in_russian(text):
    return text.replace("café", "да").replace("thé", "нет").encode("cp1251")


@pytest.mark.parametrize("encoding", OTHERS)
@pytest.mark.parametrize("text", [CHAIN, "0.5,0.5\n0.25,0.75\n# é\n"])
def test_a_documented_encoding_reads_with_a_notice(saved, encoding, text):
    chain = vs.load(saved(text.encode(encoding)))
    assert chain == vs.load(saved(text))
    [notice] = chain.notices
    assert encoding.removeprefix("cp") in notice
    assert "--encoding" in notice


@pytest.mark.parametrize("encoding", OTHERS)
def test_data_in_a_documented_encoding_read_with_a_notice(saved, encoding):
    def noticed(read, text):
        return "--encoding" in read(saved(text.encode(encoding))).notices[0]

    assert noticed(vs.learn, "café thé thé " * 50)
    assert noticed(vs.learn, "observation,action\n" + "café,a\nthé,b\nthé,a\n" * 50)
    assert noticed(invite.read_lists, "café,thé\nthé,café\n")


@pytest.mark.parametrize("alphabet", ["αβγ", "éèà", "→←", "#.", "+-", "晴雨", "😀😢", "a\x1b"])
def test_utf8_is_never_taken_for_anything_else(saved, alphabet):
    draw = random.Random(0)
    for length in (1, 2, 5, 6, 40, 2 * BLOCK):
        for separator in ("", " ", ",", "\n"):
            text = separator.join(draw.choices(alphabet, k=min(length, 41)) * (length // 41 + 1))
            source = Source(saved("a" + text), streamed=True)
            assert (source.text(), source.notices) == ("a" + text, [])


def test_one_stray_byte_is_not_passed_over(saved):
    chain = vs.load(saved(b"# caf\xe9 \n" + CHAIN.encode()))
    assert "windows-1252" in chain.notices[0]


def test_a_late_accent_still_counts(saved):
    text = "a,b\n" * BLOCK + "café,thé\n"
    assert Source(saved(text.encode("cp1252"))).text() == text


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, bytes])
@pytest.mark.parametrize("name", ["chain.csv", "chain.csv.gz"])
def test_compression_is_found_from_the_content(saved, pack, name):
    assert vs.load(saved(pack(CHAIN.encode()), name)).alphabet == NAMES


def test_the_keyword_names_the_encoding(saved):
    chain, data = saved(in_russian(CHAIN), "c.csv"), saved(in_russian("café thé thé " * 50))
    named = {"encoding": "cp1251"}
    model = vs.load(chain, **named)
    assert (model.alphabet, model.notices) == (("да", "нет"), ())
    assert invite.load(chain, **named).words == model.alphabet
    assert invite.read_lists(data, **named).lists == (model.alphabet,)
    assert vs.learn(data, **named).alphabet == model.alphabet
    assert vs.hankel(data, vs.Basis.up_to(model.alphabet, 1, 1), **named)[0, 0] == 1
    assert vs.check(vs.certify(chain, **named), model=chain, **named)
    assert vs.check(vs.certify(chain, **named), model=model)
    assert vs.audit(chain, data=data, **named).runs == 1
    assert len(vs.simulate(saved(CHAIN.encode("cp500")), 5, seed=0, encoding="cp500")) == 5
    assert vs.load(chain).alphabet != model.alphabet
    with pytest.raises(vs.InputError, match="encoding: 'rot13' is no text encoding"):
        vs.load(chain, encoding="rot13")


@pytest.mark.parametrize(
    "line",
    [
        "certify chain --prefixes words --suffixes words",
        "check certificate.json --model chain",
        "simulate chain --length 5 --out out",
        "learn data --rank 1 --out out",
        "score chain data",
        "score model.json data",
        "audit chain --data data",
        "invite fit data --no-compare --penalty 1 --out out",
        "invite score chain data",
        "invite simulate chain --out out",
    ],
)
def test_the_option_names_the_encoding(cli, saved, tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    model = vs.load(saved(CHAIN))
    model.save("model.json")
    vs.certify(model).save("certificate.json")
    # No detection finds this encoding.
    files = {"chain": CHAIN, "data": "café café café thé\n" * 5, "words": "\ncafé\nthé\n"}
    for name, text in files.items():
        saved(text.encode("cp500"), name)
    outcome = cli(*line.split(), "--encoding", "cp500")
    assert outcome.code in (0, 3), outcome.err
    assert cli(*line.split()).code == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "utf-32-le"])
def test_a_certificate_opens_in_unicode(cli, saved, tmp_path, encoding):
    vs.certify("coin").save(tmp_path / "c.json")
    text = json.dumps(json.loads((tmp_path / "c.json").read_text()))
    outcome = cli("check", saved(gzip.compress(text.encode(encoding)), "c.json"))
    assert outcome.code == 0
    assert ("utf-" in outcome.err) == (encoding != "utf-8-sig")
