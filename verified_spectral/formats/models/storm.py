"""PRISM programs, and JANI and DRN files, which Storm builds in exact rationals.

Storm runs in a process of its own, since it prints to standard output and may abort.
"""

import json
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from verified_spectral.checker.inputs.edges import Edges
from verified_spectral.checker.inputs.limits import MAX_STATES
from verified_spectral.common.arguments import exact
from verified_spectral.common.errors import InputError
from verified_spectral.common.wording import counted
from verified_spectral.formats.models.normalisation import require_few_weights
from verified_spectral.formats.models.written_chain import WrittenChain, chain_kind
from verified_spectral.formats.options import chosen, inapplicable
from verified_spectral.formats.recognition import Format
from verified_spectral.formats.source import Source
from verified_spectral.formats.text import listed

_SCRIPT = Path(__file__).with_name("storm_process.py")


def read_with_storm(found: Format, source: Source) -> WrittenChain:
    if find_spec("stormpy") is None:
        advice = "pip install 'verified-spectral[storm]'"
        raise InputError(f"it is {found.title}, which needs the extra `storm`: {advice}")
    with tempfile.TemporaryDirectory() as folder:
        # Storm reads only plain UTF-8.
        model, reply = Path(folder, "model"), Path(folder, "reply.json")
        model.write_text(source.text(), encoding="utf-8")
        arguments = found.name, MAX_STATES, chosen().constants or "", model, reply
        command = map(str, [sys.executable, "-P", _SCRIPT, *arguments])
        run = subprocess.run(
            [*command], capture_output=True, text=True, errors="replace", check=False
        )
        if run.returncode:
            cause = " ".join(run.stderr.replace(str(model), source.name).split())
            cause = cause or f"it ended with the status {run.returncode}"
            raise InputError(f"Storm cannot build it as {found.title}: {cause:.400}")
        built = json.loads(reply.read_bytes())
    kind = chain_kind(built["kind"])
    if unknown := built.get("unknown"):
        left = f"those are {listed(built['open'], most=20)}" if built["open"] else "there are none"
        cause = f"{unknown[0]!r:.40} is no constant that the file leaves open; {left}"
        raise inapplicable("constants", cause)
    if undefined := built.get("undefined"):
        cause = f"these constants have no value: {listed(undefined, most=20)}"
        example = ",".join(f"{name}=…" for name in built["open"][:20])
        raise InputError(f"{cause}; give --constants {example}")
    if built["states"] > MAX_STATES:
        raise InputError(f"it has more than {MAX_STATES:,} states, which is the limit")
    labels, codes = built["labels"], built["codes"]
    if labels.get("out_of_bounds"):
        raise InputError("an update takes a variable out of its range")
    require_few_weights(len(codes))
    weights = [exact(weight, "a weight") for weight in built["weights"]]
    symbols = np.zeros(len(codes), dtype=np.int64)
    edges = Edges.of_arrays(1, built["sources"], built["targets"], symbols, codes, weights)
    notices = []
    if not labels.get("init"):
        notices.append("No state is labelled 'init', so the chain starts uniformly.")
    if stuck := len(labels.get("deadlock", ())):
        notices.append(f"Storm gave {counted(stuck, 'deadlock')} a step that stays there.")
    labels.pop("out_of_bounds", None)
    place = "state {}".format
    return WrittenChain(edges, built["states"], None, labels, kind, place, notices=notices)
