"""Seeded faults and rewordings of certificates that are small enough to enumerate."""

import copy
import json
import random
from contextlib import suppress
from fractions import Fraction

from verified_spectral import Basis, certify, load
from verified_spectral.checker import Malformed, Rejected, derive, parse_json, publish

# Each model's α, A_a and A_b: one state, sticky, with zeros, with γ = 1, periodic, and dense.
MODELS = [
    ("1", "3/10", "7/10"),
    ("1 0", "3/5 1/10, 1/20 1/5", "1/5 1/10, 3/20 3/5"),
    ("2/3 1/3", "1/2 0, 0 0", "0 1/2, 1 0"),
    ("1 0 0", "0 1/2 0, 0 0 0, 1/3 0 0", "0 1/2 0, 0 0 1, 0 0 2/3"),
    ("1 0", "0 3/4, 1/5 0", "0 1/4, 4/5 0"),
    ("0 1/2 1/2", ".3 .1 .1, 0 .2 .1, .1 0 .1", ".3 .1 .1, .1 .2 .4, .1 .6 .1"),
]
# U, V, t and δ. A large δ keeps the radii near the truth at these short lengths.
QUERIES = [
    ([""], ["a"], 16, "1/2"),
    (["", "a"], ["", "b"], 5, "1/20"),
    (["a", "b"], [""], 12, "9/10"),
]

FACTORS = [
    *(1 + sign * Fraction(1, 10**digits) for sign in (1, -1) for digits in (2, 9, 14)),
    *map(Fraction, ("2", "1/2", "1/10", "1/100", "1/10000", "0", "-1")),
]
NOT_NUMBERS = ["", "NaN", "1e1001", "0x1", " 1", "1_0", "١", ".", "1e", "1/2/3", "1.5/2", "--1"]


def automaton(model):
    initial, *matrices = model
    rows = [[row.split() for row in matrix.split(",")] for matrix in matrices]
    transitions = dict(zip("ab", rows, strict=True))
    return load({"alphabet": ["a", "b"], "initial": initial.split(), "transitions": transitions})


def originals():
    for model in map(automaton, MODELS):
        for prefixes, suffixes, length, delta in QUERIES:
            basis = Basis(model.alphabet, prefixes=prefixes, suffixes=suffixes)
            yield model, {"basis": basis, "length": length, "delta": delta}


def documents(folder):
    """Certificates as `certify` writes them, but with few powers, so that checking is quick."""
    found = []
    for model, query in originals():
        certify(model, **query).save(folder / "certificate.json")
        document = json.loads((folder / "certificate.json").read_text())
        if powers := document["witnesses"].get("powers"):
            kept = {2, 3, 6, 17, document["witnesses"]["rate"]["power"]}
            powers["exponents"] = sorted(kept - {1})
        derive_claims(document)
        found.append(document)
    return found


def derive_claims(document):
    """Puts in the best claims that the Python checker derives."""
    fields = parse_json(json.dumps(document)).members()
    derived = derive(fields["model"], fields["query"], fields["witnesses"])
    document["claims"] = publish(derived.claims)


def mutants(documents, seed):
    """Without end: the name of a mutation, and the text that it gives."""
    chance = random.Random(seed)
    while True:
        document = copy.deepcopy(chance.choice(documents))
        if chance.random() < 0.08:
            mutate = chance.choice([change_character, repeat_key])
            yield mutate.__name__, mutate(json.dumps(document), chance)
            continue
        [section] = chance.choices(["claims", "witnesses", "model", "query"], [9, 6, 4, 2])
        # Each field is as likely as another, however many numbers it holds.
        holder, key = document, section
        while holder[key] and isinstance(holder[key], dict | list) and chance.random() < 0.95:
            holder = holder[key]
            key = chance.choice(keys_to_change(holder))
        mutate = chance.choice(NUMBER_MUTATIONS if is_number(holder[key]) else OTHER_MUTATIONS)
        if section == "model" and chance.random() < 0.25:
            mutate, holder, key = chance.choice([move_weight, make_sparse]), document, "model"
        mutate(holder, key, chance)
        if section != "claims" and chance.random() < 0.5:
            # Claims that fit the fault: the two checkers must then derive the same from it.
            with suppress(Malformed, Rejected, KeyError):
                derive_claims(document)
        yield mutate.__name__, json.dumps(document)


def keys_to_change(holder):
    if isinstance(holder, list):
        return range(len(holder))
    favoured = ["mixing", "radius", "transitions"] * 5 + ["entry_radius", "any_start_radius"]
    return [key for key in [*holder, *favoured] if key in holder]


def is_number(value):
    with suppress(ValueError):
        return Fraction(str(value)) is not None
    return False


def scale(holder, key, chance):
    holder[key] = str(Fraction(holder[key]) * chance.choice(FACTORS))


def shift(holder, key, chance):
    holder[key] = str(Fraction(holder[key]) + chance.choice([1, -1, Fraction(1, 7)]))


def negative_denominator(holder, key, chance):
    value = Fraction(holder[key])
    holder[key] = f"{chance.choice([1, -1]) * value.numerator}/-{value.denominator}"


def zero_denominator(holder, key, chance):
    holder[key] = f"{chance.choice([Fraction(holder[key]).numerator, 0, -1])}/0"


def respell(holder, key, chance):
    p, q = Fraction(holder[key]).as_integer_ratio()
    spellings = [f"{3 * p:+}/0{3 * q}", p if q == 1 else p / q, f"{p * 10**40 // q}.E-40"]
    holder[key] = chance.choice(spellings)


def spoil(holder, key, chance):
    holder[key] = chance.choice([*NOT_NUMBERS, None, None, None, True, [], {}, [holder[key]]])


def delete(holder, key, chance):
    del holder[key]


def add(holder, key, chance):
    if isinstance(holder, list):
        holder.append(holder[key])
    else:
        holder["later"] = holder[key]


def swap(holder, key, chance):
    other = chance.choice(keys_to_change(holder))
    holder[key], holder[other] = holder[other], holder[key]


def move_weight(holder, key, chance):
    """The rows still sum to 1, but a weight may turn negative."""
    model = holder[key]
    state = chance.randrange(len(model["initial"]))
    for sign, matrix in zip((1, -1), model["transitions"].values(), strict=True):
        target = chance.choice([0, -1])
        matrix[state][target] = str(Fraction(matrix[state][target]) + Fraction(sign, 10))


def make_sparse(holder, key, chance):
    transitions = holder[key]["transitions"]
    name = chance.choice(["{}", "{}", "0{}", "-{}", "{}0"]).format
    for symbol, rows in transitions.items():
        transitions[symbol] = {
            str(i): {name(j): weight for j, weight in enumerate(row) if Fraction(weight)}
            for i, row in enumerate(rows)
        }


def change_character(text, chance):
    """No digit is added, so that the length stays within reach of enumeration."""
    place = chance.randrange(len(text))
    added = chance.choice(["", *'-+./,:"\\[]{} \n\0é'])
    return text[:place] + added + text[place + chance.randrange(2) :]


def repeat_key(text, chance):
    key = chance.choice(["best", "delta", "initial", "a", "claims", "potential"])
    spelling = chance.choice([key, f"\\u{ord(key[0]):04x}{key[1:]}"])
    return text.replace(f'"{key}": ', f'"{spelling}": "1/1000", "{key}": ', 1)


OTHER_MUTATIONS = [spoil, delete, add, swap]
NUMBER_MUTATIONS = [
    *[scale] * 10,
    *[shift, respell] * 2,
    negative_denominator,
    zero_denominator,
    *OTHER_MUTATIONS,
]
