"""The versions of each framework on which its adapter is known to hold."""

import re
from importlib import metadata

from askfirst._install import install_command

SUPPORTED = {
    "langchain": ("langchain", "1.7.1", "2"),
    "openai-agents": ("openai-agents", "0.28", "0.29"),
    "pydantic-ai": ("pydantic-ai-slim", "2.82", "3"),
}
"""By extra: the package, its lowest version, and the first that is too new."""


def require(extra: str) -> None:
    """On another version a hook might not be called, and the gate would be off unseen."""
    package, lowest, beyond = SUPPORTED[extra]
    try:
        installed = metadata.version(package)
    except metadata.PackageNotFoundError:
        installed = None
    if installed is None or not _release(lowest) <= _release(installed) < _release(beyond):
        raise ImportError(
            f"askfirst supports {package}>={lowest},<{beyond}, and {installed or 'none'} is "
            f"installed. Run: {install_command(extra)}"
        )


def _release(version: str) -> list[int]:
    numbers = re.match(r"[\d.]*", version)
    return [int(each) for each in numbers[0].split(".") if each] if numbers else []
