"""The rules of the layout that import-linter's layers do not cover."""

import ast
from graphlib import TopologicalSorter

import grimp

from tests.paths import ROOT

PACKAGES = ("verified_spectral", "proofs_check")
# Those of named tuples, and the one hook into numba.
FOREIGN = {"_asdict", "_replace", "_fields", "_cache"}


def test_no_module_imports_itself_in_a_circle():
    graph = grimp.build_graph(*PACKAGES, exclude_type_checking_imports=True, cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules


def foreign_private_fields(source):
    nodes = list(ast.walk(ast.parse(source)))
    uses = [n for n in nodes if isinstance(n, ast.Attribute) and n.attr[0] == "_" != n.attr[1:2]]
    on_self = [n for n in uses if getattr(n.value, "id", None) in ("self", "cls")]
    own = {n.attr for n in on_self} | {getattr(n, "name", getattr(n, "id", "")) for n in nodes}
    return {n.attr for n in uses} - own - FOREIGN


def test_no_module_reads_another_s_private_fields():
    assert foreign_private_fields("def f(model): return model._weights") == {"_weights"}
    paths = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py")]
    found = {path: foreign_private_fields(path.read_text("utf-8")) for path in paths}
    assert {str(path): names for path, names in found.items() if names} == {}
