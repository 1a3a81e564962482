"""Three families of `sparse` at 10⁶ states, which is the limit: time and memory."""

import tempfile

from benchmarks.sparse import costs


def run(sizes=(10**5, 10**6)):
    for family in ("random", "tandem", "grid"):
        with tempfile.TemporaryDirectory() as folder:
            yield from costs(family, sizes, folder)
