"""The Jinja2 environment for everything under templates/."""

from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from faultreel.paths import BUNDLED


@cache
def _environment() -> Environment:
    return Environment(
        loader=FileSystemLoader(BUNDLED / "templates"),
        undefined=StrictUndefined,
        autoescape=select_autoescape(["html.j2", "svg.j2"], default_for_string=False),
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, /, **values: object) -> str:
    """Render `templates/<template>`. HTML and SVG templates escape their values."""
    return _environment().get_template(template).render(**values)


def clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[:length] + "..."
