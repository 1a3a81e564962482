"""A damaged or unwritable cache of machine code costs a compilation, and nothing more."""

import runpy

from numba.core.caching import IndexDataCacheFile

SOURCE = """
from verified_spectral.common.compiled import compiled

@compiled
def double(x):
    return 2 * x
"""


def fresh_function(folder, monkeypatch):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(folder))
    if not (path := folder / "loop.py").exists():
        path.write_text(SOURCE)
    return runpy.run_path(str(path), run_name="builtins")["double"]


def test_an_empty_index_is_written_again(tmp_path, monkeypatch):
    assert fresh_function(tmp_path, monkeypatch)(2) == 4
    [index] = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    assert fresh_function(tmp_path, monkeypatch)(3) == 6
    again = fresh_function(tmp_path, monkeypatch)
    assert (again(4), sum(again.stats.cache_hits.values())) == (8, 1)


def test_a_full_disk_stops_nothing(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", full)
    assert fresh_function(tmp_path, monkeypatch)(2) == 4
    assert list(tmp_path.rglob("*.nbi")) == []
