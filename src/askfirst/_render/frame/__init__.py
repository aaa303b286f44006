"""What every page has: one HTML file that needs no network, with a list that a script shows."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from askfirst._text import counted, printable


def render(package: str, **values: object) -> str:
    """`package` holds a page.html and a page.js."""
    parts = ((__name__, "page.css"), (__name__, "list.js"), (package, "page.js"))
    style, *scripts = (files(owner).joinpath(name).read_text("utf-8") for owner, name in parts)
    script = "\n".join(scripts)
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package, "."), PackageLoader(__name__, ".")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template("page.html").render(
        counted=counted,
        style=style,
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        **values,
    )
