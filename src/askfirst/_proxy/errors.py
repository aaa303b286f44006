"""The ways in which a request ends without a reply."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx2

from askfirst._errors import InputError


class Refused(Exception):
    """The proxy's own error, which the client gets in its provider's shape."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Ungoverned(Refused):
    """A request has a key or a kind of tool that would get past the gate."""

    def __init__(self, name: str, reason: str) -> None:
        self.name, self.problem = name, f"askfirst cannot govern `{name}`, because {reason}."
        cure = f"To let it through unchecked, the proxy's operator can allow it: --allow {name}"
        super().__init__(400, f"{self.problem} {cure}")


class UpstreamFailed(Exception):
    """The provider's error, which the client gets as it came."""

    def __init__(self, response: httpx2.Response) -> None:
        super().__init__(response.status_code)
        self.response = response


@contextmanager
def shape_checked(status: int, message: str) -> Iterator[None]:
    """Around the reading of JSON that someone else wrote. The cause might quote the user."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError, RecursionError, InputError):
        raise Refused(status, message) from None
