"""Loading a suite in a process that will call none of its models."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from askfirst._models.endpoint import PROVIDERS


@contextmanager
def no_keys_needed() -> Iterator[list[str]]:
    """Yields the providers that lack a key."""
    variables = {provider: f"{provider.upper()}_API_KEY" for provider in PROVIDERS}
    missing = [each for each in PROVIDERS if not os.environ.get(variables[each], "").strip()]
    os.environ.update({variables[each]: "none" for each in missing})
    try:
        yield missing
    finally:
        for each in missing:
            os.environ.pop(variables[each], None)
