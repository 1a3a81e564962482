"""A hash of what a claim states, which layout, comments and the Python version leave unchanged."""

import ast
import hashlib
import inspect
import linecache
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from functools import cache, cached_property, partial
from numbers import Number
from pathlib import Path
from typing import Any

import numpy as np
import sympy
from flint import fmpq

from proofs_check.engine.claims import Claim
from proofs_check.engine.counterexample_text import text

_LAYOUT = re.compile(r'""".*?"""|(?<!\S)# [^\n]*|,(?=\s*[)\]}])|\s+', re.DOTALL)
# A name, and the attribute that is taken of it.
_NAME = re.compile(r"([A-Za-z_]\w*)(?=(?:\.(\w+))?)")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_HASH_DIGITS = 16
# Constants under any name. A dictionary may be a cache, so it counts only if named in capitals.
_DATA = (Number, fmpq, str, list, tuple, range, frozenset, np.ndarray, sympy.Basic)
_ORACLES = str(Path(__file__).parent.with_name("exact"))


def fingerprint(claim: Claim) -> str:
    """Covers the reading, the formulas, the steps, the mutants and the code that checks cases."""
    evidence = claim.evidence
    parts = [claim.reading, evidence.kind, *(step.id for step in claim.steps)]
    parts += [mutant.description for mutant in claim.mutants]
    seen: set[object] = set()
    for field in fields(evidence):
        parts += _parts(getattr(evidence, field.name), seen)
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:_HASH_DIGITS]


def _parts(value: Any, seen: set[object]) -> Iterator[str]:
    if isinstance(value, Claim):
        yield f"{value.id}: {value.evidence.formal}"
    elif isinstance(value, partial):
        yield from _parts([value.func, value.args, value.keywords], seen)
    elif inspect.ismethod(value):
        yield from _parts([value.__func__, getattr(value.__self__, "__dict__", None)], seen)
    elif isinstance(value, type):
        yield value.__qualname__
    elif isinstance(value, fmpq):
        # `text` would round a long one.
        yield str(value)
    elif isinstance(value, set | frozenset):
        yield from sorted(map(text, value))
    elif isinstance(value, Mapping):
        yield from _parts(list(value.items()), seen)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _parts(item, seen)
    elif callable(value) and inspect.isfunction(function := inspect.unwrap(value)):
        yield from _function_parts(function, seen)
    else:
        yield _ADDRESS.sub("", text(value))


def _function_parts(function: Any, seen: set[object]) -> Iterator[str]:
    """The function's source, and that of the constants and the nearby code that it names."""
    if function in seen:
        return
    seen.add(function)
    source = _source(function)
    yield _LAYOUT.sub("", source)
    home = function.__code__.co_filename
    enclosed = inspect.getclosurevars(function).nonlocals
    for name, attribute in dict.fromkeys(_NAME.findall(_LAYOUT.sub(" ", source))):
        value = enclosed.get(name, function.__globals__.get(name))
        if inspect.ismodule(value):
            is_near = _is_near(getattr(value, "__file__", None) or "", home)
            name, value = attribute, vars(value).get(attribute) if is_near else None
        if value is None or name.startswith("__"):
            continue
        if isinstance(value, type):
            yield from _parts(_near_methods(value, home), seen)
        elif name in enclosed or name.isupper() or isinstance(value, _DATA):
            yield from _parts(value, seen)
        else:
            yield from _parts(_near_functions([value], home), seen)


@cache
def _near_methods(owner: type, home: str) -> list[Any]:
    return _near_functions(vars(owner).values(), home)


def _near_functions(values: Iterable[Any], home: str) -> list[Any]:
    found = []
    for value in values:
        function: Any = value.fget if isinstance(value, property) else value
        function = function.func if isinstance(function, partial | cached_property) else function
        function = inspect.unwrap(function)
        if (
            inspect.isfunction(function)
            and function.__name__ != "__annotate__"
            and _is_near(function.__code__.co_filename, home)
        ):
            found.append(value if isinstance(value, partial) else function)
    return found


def _is_near(file: str, home: str) -> bool:
    """Whether code in `file` is part of a check in `home`. Libraries are not: they are checked."""
    return file == home or (file.endswith(".py") and _folder(file) in (_folder(home), _ORACLES))


def _folder(file: str) -> str:
    return os.path.dirname(os.path.abspath(file))


def _source(function: Any) -> str:
    """The function's text. It comes from linecache, which also holds the cells of a notebook."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    module = "".join(linecache.getlines(code.co_filename))
    return _functions_by_line(module).get(code.co_firstlineno, str(function.__qualname__))


@cache
def _functions_by_line(module: str) -> dict[int, str]:
    lines = module.split("\n")
    sources: dict[int, str] = {}
    for node in ast.walk(ast.parse(module)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            sources[first] = sources.get(first, "") + "".join(
                f"{line}\n" for line in lines[first - 1 : node.end_lineno]
            )
            sources[first] += f"{list(_depths(node))}\n"
    return sources


def _depths(node: ast.AST, depth: int = 0) -> Iterator[int]:
    """How deeply each statement is nested: the part of the indentation that has a meaning."""
    for child in ast.iter_child_nodes(node):
        is_docstring = isinstance(child, ast.Expr) and isinstance(child.value, ast.Constant)
        if isinstance(child, ast.stmt) and not is_docstring:
            yield depth
        yield from _depths(child, depth + isinstance(child, ast.stmt))
