"""The frame that every page shares: templates in which all text is escaped."""

from importlib.metadata import version

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from verified_spectral.common.display import printable


def render_page(package: str, template: str, /, **values: object) -> str:
    """Fills a template from `package`'s folder `templates`; it may extend `frame.html`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("verified_spectral.report")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_visible,
    )
    return environment.get_template(template).render(version=version("verified-spectral"), **values)


def _visible(value: object) -> object:
    return value if isinstance(value, Markup) else printable(str(value))
