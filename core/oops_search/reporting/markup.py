"""The templates. They escape every value, so that what users have named stays text."""

import hashlib
from base64 import b64encode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

TEMPLATES = Environment(
    loader=PackageLoader("oops_search.reporting"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def draw(template: str, **values: object) -> Markup:
    return Markup(TEMPLATES.get_template(template).render(values))


def _compact(number: float) -> str:
    """Three digits at most: 328, 15.3k, 1.2G."""
    number, units = float(f"{number:.3g}"), ["", *"kMGTPE"]
    while number >= 1000 and units[1:]:
        number, units = number / 1000, units[1:]
    return f"{number:.3g}{units[0]}"


def _duration(seconds: float) -> str:
    for unit, length in (("h", 3600), ("min", 60), ("s", 1)):
        if seconds >= (1 if unit == "s" else 2) * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds * 1000:.0f} ms"


TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
TEMPLATES.filters |= {
    "commas": "{:,}".format,
    "compact": _compact,
    "duration": _duration,
    "percent": lambda rate: f"{rate:.0%}" if rate >= 0.095 or not rate else f"{rate:.1%}",
    "sha256": lambda text: b64encode(hashlib.sha256(text.encode()).digest()).decode(),
}
