"""How a Markov chain was changed on reading. It is a record: no claim rests on it."""

from dataclasses import asdict, dataclass

from .parsing import Node

CTMC_READINGS = ("embedded", "uniformised")


@dataclass(frozen=True)
class Changes:
    """Each field is named after the option that asks for it."""

    ctmc: str | None = None
    labels: tuple[str, ...] = ()
    restart: bool = False

    def document(self) -> dict[str, object]:
        """The changes that were made, as a certificate holds them."""
        fields = asdict(self) | {"labels": list(self.labels)}
        return {name: value for name, value in fields.items() if value}


def parse_changes(node: Node) -> Changes:
    """From a certificate's field `changes`, which may be null."""
    if node.is_null:
        return Changes()
    fields = node.fields(optional=("ctmc", "labels", "restart"))
    ctmc, labels, restart = fields["ctmc"], fields["labels"], fields["restart"]
    if not ctmc.is_null and ctmc.text() not in CTMC_READINGS:
        ctmc.fail(f"expected {' or '.join(CTMC_READINGS)}")
    if not isinstance(restart.value, bool | None):
        restart.fail("expected true or false")
    names = () if labels.is_null else tuple(label.text() for label in labels.items())
    return Changes(None if ctmc.is_null else ctmc.text(), names, bool(restart.value))
