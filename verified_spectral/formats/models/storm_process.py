"""The script that `storm` runs: FORMAT MOST_STATES CONSTANTS MODEL REPLY. The reply is JSON."""

import json
import sys
from pathlib import Path
from typing import Any


def build(form: str, most_states: int, constants: str, path: str) -> dict[str, Any]:
    """The kind of model and, as far as they exist, its undefined constants, states and steps."""
    import stormpy

    if form == "DRN":
        return described(stormpy.build_model_from_drn[stormpy.Rational](path), most_states)
    if form == "JANI":
        program, _ = stormpy.parse_jani_model(path, property_filter=[])
    else:
        program = stormpy.parse_prism_program(path, prism_compatibility=True, simplify=False)
    kind = program.model_type.name
    left_open = [constant.name for constant in program.constants if not constant.defined]
    given = [pair.partition("=")[0].strip() for pair in constants.split(",") if pair]
    unknown = [name for name in given if name not in left_open]
    undefined = [name for name in left_open if name not in given]
    if unknown or undefined or kind not in ("DTMC", "CTMC"):
        return {"kind": kind, "open": left_open, "unknown": unknown, "undefined": undefined}
    if constants:
        program, _ = stormpy.instantiate_constants(program, constants)
    options = stormpy.BuilderOptions()
    options.set_build_all_labels()
    # stormpy can stop at a limit only in floats, so the states are counted in those first.
    limits = stormpy.developer.ExplicitModelBuilderOptions[float]()
    limits.exploration_state_limit = most_states + 1
    make_builder = stormpy.developer.make_explicit_model_builder[float]
    description = stormpy.io.SymbolicModelDescription(program)
    states = make_builder(description, options, exploration_options=limits).build().nr_states
    if states > most_states:
        return {"kind": kind, "states": states}
    # Otherwise a variable that leaves its range silently takes another value.
    options.set_add_out_of_bounds_state()
    return described(stormpy.build_model[stormpy.Rational](program, options=options), most_states)


def described(model: Any, most_states: int) -> dict[str, Any]:
    reply = {"kind": model.model_type.name, "states": model.nr_states}
    if model.nr_states > most_states or model.is_nondeterministic_model:
        return reply
    matrix, labeling = model.transition_matrix, model.labeling
    sources, targets, codes = [], [], []
    weights: dict[str, int] = {}
    for state in range(model.nr_states):
        for entry in matrix.get_row(state):
            sources.append(state)
            targets.append(entry.column)
            codes.append(weights.setdefault(str(entry.value), len(weights)))
    labels = {name: list(labeling.get_states(name)) for name in labeling.get_labels()}
    steps = {"sources": sources, "targets": targets, "codes": codes, "weights": list(weights)}
    return reply | steps | {"labels": labels}


if __name__ == "__main__":
    form, most_states, constants, path, reply_path = sys.argv[1:]
    try:
        Path(reply_path).write_text(json.dumps(build(form, int(most_states), constants, path)))
    except Exception as error:  # Storm has errors of many kinds.
        sys.exit(str(error))
