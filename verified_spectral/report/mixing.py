"""The bounds on single μ_k behind a certificate's (C, θ), which the checker derives again."""

from verified_spectral.api.certification import Certificate
from verified_spectral.checker.arithmetic.budget import Budget
from verified_spectral.checker.certificate import precision
from verified_spectral.checker.inputs.environment import parse_coupling
from verified_spectral.checker.inputs.model import parse_model
from verified_spectral.checker.inputs.parsing import Node
from verified_spectral.checker.mixing.process import PROCESS_WITNESSES, verify_process
from verified_spectral.checker.mixing.rates import Mixing
from verified_spectral.checker.scenarios.controlled import weighted_product


def verified_mixing(certificate: Certificate) -> Mixing | None:
    """Under a policy, this is the mixing of the environment and the policy together."""
    if not certificate._claims.get("mixing"):
        return None
    document = certificate._require_document()
    stated, witnesses = Node(document["model"]), document["witnesses"]
    with precision(witnesses["precision"]):
        if "kind" in document["model"]:
            model, _ = weighted_product(parse_coupling(stated, Node(document["query"]["policy"])))
        else:
            model = parse_model(stated)
        fields = {name: Node(witnesses.get(name)) for name in PROCESS_WITNESSES}
        return verify_process(model, fields, Budget()).mixing
