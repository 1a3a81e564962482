"""The public surface, one fact a line. Run this module to add new lines to surface.txt."""

import inspect
import json
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import click

import proofs_check
import verified_spectral as vs
from proofs_check import cli as ledger_cli
from verified_spectral import cli, examples

PINNED = Path(__file__).with_name("surface.txt")

# Results are read, not constructed; and evidence is constructed, but its members are internal.
RESULTS = {
    "Certificate",
    "Derivation",
    "Fit",
    "Found",
    "Judgement",
    "Mixing",
    "Refuted",
    "Undecided",
    "Verdict",
}

COMMANDS = """
certify sticky --target-error 0.01 --out c.json
certify tiger --prefix-length 1 --suffix-length 1
check c.json
compare sticky sticky
simulate sticky --length 5000 --out x.txt
learn x.txt --rank 2 --assume-sum-mu 10 --out m.json
score m.json x.txt
audit sticky --runs 3 --length 1000
audit sticky --data x.txt
simulate tiger --length 5000 --out log.csv
learn log.csv --rank 2 --prefix-length 2 --suffix-length 1 --out e.json
score e.json log.csv
invite simulate ring --lists 10 --length 4 --out lists.txt
invite fit lists.txt --out i.json
invite score i.json lists.txt
invite audit ring --lists 20 --length 4
"""


def parameters(name, function):
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.name != "self" and not parameter.name.startswith("_"):
            where = f"#{position}" if parameter.kind < parameter.KEYWORD_ONLY else "keyword"
            default = (
                "required" if parameter.default is parameter.empty else repr(parameter.default)
            )
            yield f"{name}({parameter.name}) {where} {default}"


def members(name, cls):
    for member in {*dir(cls), *getattr(cls, "__dataclass_fields__", ())}:
        if not member.startswith("_") and not hasattr(Exception, member):
            yield f"{name}.{member}"
            if callable(method := getattr(cls, member, None)):
                yield from parameters(f"{name}.{member}", method)


def python_surface():
    for module in (vs, vs.cones, vs.invite, vs.symbolic, vs.testing, proofs_check):
        for short in module.__all__:
            name, value = f"{module.__name__}.{short}", getattr(module, short)
            yield name
            is_error = inspect.isclass(value) and issubclass(value, Exception)
            if callable(value) and short not in RESULTS and not is_error:
                yield from parameters(name, value)
            if inspect.isclass(value) and module is not proofs_check and not is_error:
                yield from members(name, value)
    certificate = vs.certify("coin")
    results = {
        "check()": vs.check(certificate),
        "compare()": vs.compare("coin", "coin"),
        "audit()": vs.audit("coin", runs=1, length=10),
        "load('tiger')": vs.load("tiger"),
    }
    for name, result in results.items():
        yield from members(name, type(result))
    yield from (f"example {name}" for name in examples.names())


def command_surface(name, command):
    yield name
    for parameter in command.params:
        need = "required" if parameter.required else "optional"
        yield from (f"{name} {option} {need}" for option in parameter.opts)
        yield from (
            f"{name} {parameter.opts[0]}={c}" for c in getattr(parameter.type, "choices", ())
        )
    if isinstance(command, click.Group):
        for child in command.list_commands(None):
            yield from command_surface(f"{name} {child}", command.get_command(None, child))


def keys(value, path):
    if isinstance(value, dict):
        for key, member in value.items():
            yield f"{path}.{key}"
            yield from keys(member, f"{path}.{key}")
    elif isinstance(value, list) and value:
        yield from keys(value[0], f"{path}[]")


def printed(main, arguments):
    with redirect_stdout(StringIO()) as output, redirect_stderr(StringIO()):
        code = main([*arguments, "--json"])
    assert code == 0, output.getvalue()
    return json.loads(output.getvalue())


def json_surface():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for arguments in map(str.split, COMMANDS.strip().splitlines()):
            name = " ".join(arguments[: 1 + (arguments[0] == "invite")])
            yield from keys(printed(cli.main, arguments), f"{name} --json ")
    ledger = printed(ledger_cli.main, ["spectral.lemma2.last-step"])
    yield from (f"proofs-check --json .{key}" for key in ledger)
    yield from (f"proofs-check --json .claims[].{key}" for key in ledger["claims"][0])


def surface():
    return {
        *python_surface(),
        *command_surface("verified-spectral", cli.group),
        *command_surface("proofs-check", ledger_cli.command),
        *json_surface(),
    }


def pinned():
    return set(PINNED.read_text(encoding="utf-8").splitlines()) if PINNED.exists() else set()


if __name__ == "__main__":
    PINNED.write_text("\n".join([*sorted(pinned() | surface()), ""]), encoding="utf-8")
