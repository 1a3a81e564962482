"""What the `invite` commands print."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from verified_spectral.cli.output import print_json, print_notices, print_sentence, print_table
from verified_spectral.common.numbers import finite_or_none
from verified_spectral.common.wording import counted

if TYPE_CHECKING:
    from verified_spectral.invite.fitting import Fit
    from verified_spectral.invite.lists.reading import WordLists
    from verified_spectral.invite.scoring import Scores
    from verified_spectral.invite.study import Study
    from verified_spectral.invite.validation import Interval

_METHODS = {
    "invite": "INVITE",
    "rw_no_repeats": "RW, repeats excluded",
    "rw": "RW",
    "fe": "FE",
}
_MOST_ROWS = 20


def print_fit(
    fitted: "Fit", data: "WordLists", *, out: str, min_weight: float, as_json: bool
) -> None:
    print_notices(fitted.notices)
    words, lists, people = len(fitted.chain.words), len(data.lists), len(set(data.participants))
    # Without --min-weight, an edge is strong if it beats a uniform choice of the next word.
    level = min_weight or 1 / (words - 1)
    # A row with no data is uniform but for the rounding of its twelfth decimal.
    strong = fitted.chain.matrix >= level + (0 if min_weight else 1e-9)
    firm = fitted.intervals and int((strong & (fitted.intervals.low >= level)).sum())
    if as_json:
        print_json(
            {
                "words": words,
                "lists": lists,
                "participants": people,
                "penalty": fitted.penalty,
                "held_out": {name: asdict(row) for name, row in fitted.held_out.items()} or None,
                "bootstrap": fitted.intervals
                and {"min_weight": level, "edges": int(strong.sum()), "firm_edges": firm},
                "notices": list(fitted.notices),
            }
        )
        return
    print_sentence(
        f"Fitted {words:,} words to {counted(lists, 'list')} by {counted(people, 'participant')}, "
        f"with C = {fitted.penalty:g}, and wrote {out}."
    )
    if fitted.intervals:
        print_sentence(
            f"Of the {counted(int(strong.sum()), 'edge')} of probability {level:.3g} or more, "
            f"{firm:,} stay that strong over their whole 95% bootstrap interval."
        )
    if not fitted.held_out:
        return
    own = fitted.held_out["invite"]
    print_sentence(f"The held-out loss is {own.loss.mean:.2f} a list; lower is better.")
    print_table(
        ["Method", "Loss a list (95% interval)", "Above INVITE (95% interval)"],
        [
            [_METHODS[name], _interval(row.loss), "" if row is own else _interval(row.excess)]
            for name, row in fitted.held_out.items()
        ],
    )


def _interval(value: "Interval") -> str:
    return f"{value.mean:.2f} ({value.low:.2f} to {value.high:.2f})"


def print_scores(scores: "Scores", data: "WordLists", *, as_json: bool) -> None:
    print_notices(scores.notices)
    values: list[float] = scores.later_items.tolist()
    total, words = math.fsum(values), sum(scores.lengths)
    if as_json:
        print_json(
            {
                "log_likelihood": finite_or_none(total),
                "symbols": words,
                "per_sequence": [finite_or_none(value) for value in values],
                "first_item": [finite_or_none(value) for value in scores.first_item.tolist()],
                "names": list(data.names),
                "notices": list(scores.notices),
            }
        )
        return
    lists = counted(len(values), "list")
    if impossible := values.count(-math.inf):
        print_sentence(f"The chain gives probability zero to {impossible:,} of {lists}.")
    else:
        print_sentence(
            f"The log-likelihood of {lists} is {total:.4f}, or {total / len(values):.4f} a list, "
            "given each list's first word."
        )
    order = list(range(len(values)))
    if len(values) > _MOST_ROWS:
        print_sentence(f"These {_MOST_ROWS} are the least likely per word; --json has them all.")
        order = sorted(order, key=lambda i: values[i] / max(1, scores.lengths[i] - 1))[:_MOST_ROWS]
    print_table(
        ["List", "Words", "Log-likelihood", "First word"],
        [
            [data.names[i], scores.lengths[i], f"{values[i]:.4f}", f"{scores.first_item[i]:.4f}"]
            for i in order
        ],
    )


def print_simulation(
    lists: Sequence[Sequence[int]], notices: Sequence[str], *, out: str, as_json: bool
) -> None:
    print_notices(notices)
    items = sum(map(len, lists))
    if as_json:
        print_json({"lists": len(lists), "symbols": items, "notices": list(notices)})
    else:
        print_sentence(f"Wrote {counted(len(lists), 'list')}, {counted(items, 'word')}, to {out}.")


def print_studies(studies: Mapping[str, "Study"], *, as_json: bool) -> None:
    for name, study in studies.items():
        print_notices(f"{name}: {notice}" for notice in study.notices)
    if as_json:
        documents = [
            {"model": name, "falls": study.falls, "lowest": study.lowest, **asdict(study)}
            for name, study in studies.items()
        ]
        print_json({"studies": documents})
        return
    for name, study in studies.items():
        print_sentence(_finding(name, study))
    methods = list(next(iter(studies.values())).errors)
    print_table(
        ["Chain", "Lists", *(_METHODS[method] for method in methods)],
        [
            ["" if i else name, size, *(f"{study.errors[method][i]:.3f}" for method in methods)]
            for name, study in studies.items()
            for i, size in enumerate(study.sizes)
        ],
    )


def _finding(name: str, study: "Study") -> str:
    errors = study.errors["invite"]
    course = "falls" if study.falls else "does not keep falling: it goes"
    rank = "the lowest" if study.lowest else "not the lowest"
    return (
        f"{name}: INVITE's error ‖P̂ − P‖_F {course} from {errors[0]:.2f} to {errors[-1]:.2f}, "
        f"and is {rank} at {study.sizes[-1]:,} lists."
    )
