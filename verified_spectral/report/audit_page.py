"""The page that `audit --report` writes."""

from collections.abc import Callable, Iterator, Sequence

from verified_spectral.auditing.result import Audit, audit_sentence, result_table
from verified_spectral.auditing.setup import Setup
from verified_spectral.common.numbers import directed_text
from verified_spectral.common.wording import counted
from verified_spectral.core.basis import describe
from verified_spectral.report import assumptions, sections
from verified_spectral.report.growth import measure_growth, shorter_lengths
from verified_spectral.report.page import render_page
from verified_spectral.report.sections import Content

_TITLES = {
    "evidence": "Evidence along the data",
    "errors": "Errors against the radii",
    "words": "Words that deviate most",
    "mixing": "Mixing",
    "spectrum": "Singular values",
}


def page_steps(setup: Setup) -> int:
    """How often `audit_page` calls `advance(1)`, at most."""
    return len(_TITLES) + len(shorter_lengths(setup.length))


def audit_page(
    audit: Audit,
    setup: Setup,
    *,
    name: str,
    given: Sequence[tuple[str, str]] = (),
    seconds: float,
    advance: Callable[[int], None],
) -> str:
    """`name` is the model's, and `given` names the user's other inputs.

    After `seconds`, no further audit at a shorter length is begun.
    """
    certificate, request, shown = audit.certificate, setup.request, []
    contents = _contents(audit, setup, seconds, advance)
    for (key, title), content in zip(_TITLES.items(), contents, strict=True):
        shown.append({"id": key, "title": title, **vars(content)})
        advance(1)
    settings = [
        *given,
        ("length t", counted(setup.length, setup.scenario.unit)),
        ("basis", describe(certificate.basis)),
        (
            "chance that a radius fails, δ" if setup.data is None else "false-alarm rate δ",
            directed_text(setup.delta, True),
        ),
        *([("runs", f"{audit.runs:,}")] if audit.runs and request.data is None else []),
        *([("seed", str(request.seed))] if request.data is None else []),
    ]
    return render_page(
        __package__,
        "audit.html",
        name=name,
        verdict=audit.verdict,
        sentence=audit_sentence(audit),
        results=result_table(audit).rows,
        settings=settings,
        notices=audit.notices,
        sections=shown,
        premises=assumptions.premises(audit, setup),
        theorems=assumptions.theorem_rows(audit),
    )


def _contents(
    audit: Audit, setup: Setup, seconds: float, advance: Callable[[int], None]
) -> Iterator[Content]:
    """In the order of `_TITLES`."""
    yield sections.evidence_content(audit)
    if not audit.errors:
        why = (
            "No radius applies"
            if audit.certificate.verdict == "certified"
            else "The model has no certificate"
        )
        for missing in (
            "errors were measured",
            "words were compared",
            "mixing is shown",
            "noise level is known",
        ):
            yield Content(f"{why}, so no {missing}.")
        return
    if audit.judged == "exact":
        yield Content("An exact comparison uses no radius, so no shorter lengths were run.")
    else:
        growth = measure_growth(audit, setup, seconds=seconds, advance=advance)
        yield sections.growth_content(audit, setup, growth)
    yield sections.deviation_content(audit)
    yield sections.mixing_content(audit, setup)
    yield sections.spectrum_content(audit, setup)
