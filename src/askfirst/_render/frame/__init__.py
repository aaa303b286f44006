"""What every page has: one HTML file that needs no network, with a list that a script shows."""

import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from askfirst._text import counted, printable


def render(package: str, scripts: Sequence[str] = ("page.js",), **values: object) -> str:
    """`package` holds a page.html and the `scripts`."""
    parts = [(__name__, name) for name in ("page.css", "parts.js", "list.js")]
    parts += [(package, name) for name in scripts]
    style, *sources = (files(owner).joinpath(name).read_text("utf-8") for owner, name in parts)
    script = "\n".join(sources)
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package, "."), PackageLoader(__name__, ".")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {"code": _with_code, "printable": _printable}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html").render(
        counted=counted,
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        **values,
    )


def _with_code(text: str) -> Markup:
    """A message for a terminal has its keys and flags in backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _printable(data: object) -> object:
    if isinstance(data, dict):
        return {key: _printable(each) for key, each in data.items()}
    if isinstance(data, list | tuple):
        return [*map(_printable, data)]
    return printable(data) if isinstance(data, str) else data
