"""Which distribution is installed, askfirst or askfirst-slim, and what it still lacks."""

import re
from functools import cache
from importlib import metadata

from askfirst._errors import InputError

_FULL, _SLIM = "askfirst", "askfirst-slim"


class MissingExtra(InputError, ImportError):
    """A part of askfirst needs packages that are not installed."""


@cache
def _has(name: str) -> bool:
    return any(metadata.distributions(name=name))


def _name() -> str:
    return _SLIM if _has(_SLIM) and not _has(_FULL) else _FULL


def version() -> str:
    return metadata.version(_name())


def install_command(extra: str) -> str:
    return f"pip install '{_name()}[{extra}]'"


def require(extra: str, user: str) -> None:
    """Raise `MissingExtra` if `user` needs an extra of slim's. The full distribution has them."""
    if missing := _missing(extra):
        raise MissingExtra(
            f"{user} needs packages that are not installed, such as {missing[0]}. "
            f"Run: {install_command(extra)}"
        )


@cache
def _missing(extra: str) -> list[str]:
    requirements = metadata.requires(_SLIM) or [] if _name() == _SLIM else []
    of_extra = re.compile(rf"""([\w.-]+)[^;]*; *extra == ['"]{extra}['"]""")
    return [
        found[1] for found in map(of_extra.fullmatch, requirements) if found and not _has(found[1])
    ]
