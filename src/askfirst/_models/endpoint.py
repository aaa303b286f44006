"""Where a hosted model is, and the secrets that must stay out of every message about it."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from askfirst._errors import InputError

HIDDEN = "[hidden]"
PROVIDERS = {
    "anthropic": "https://api.anthropic.com",
    "google": "https://generativelanguage.googleapis.com",
    "openai": "https://api.openai.com/v1",
    "openrouter": "https://openrouter.ai/api/v1",
}
"""The providers that have one address for everyone, which needs a key."""
OLLAMA_URL = "http://localhost:11434/v1"

# The variables that each provider's own client reads: for its address, and then for its key.
VARIABLES = {
    "anthropic": ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"),
    "azure": ("AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY"),
    "bedrock": ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_BEARER_TOKEN_BEDROCK"),
    "google": ("GOOGLE_GEMINI_BASE_URL", "GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "ollama": ("OLLAMA_BASE_URL", "OLLAMA_API_KEY"),
    "openai": ("OPENAI_BASE_URL", "OPENAI_API_KEY"),
    "openrouter": ("OPENROUTER_BASE_URL", "OPENROUTER_API_KEY"),
}


@dataclass(frozen=True, slots=True, repr=False)
class Endpoint:
    provider: str
    url: str
    """Empty where the provider's client works it out, as Bedrock's does from the region."""
    key: str
    key_variable: str | None = None

    @property
    def is_official(self) -> bool:
        return self.provider in PROVIDERS and self.is_at(PROVIDERS[self.provider])

    def is_at(self, url: str) -> bool:
        """On that URL's host or one under it, such as a region's."""
        return f".{urlsplit(self.url).hostname}".endswith(f".{urlsplit(url).hostname}")

    @property
    def public_url(self) -> str:
        if not self.url:
            return "its default address"
        parts = urlsplit(self.url)
        url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        return url.replace(self.key, HIDDEN) if len(self.key) >= 8 else url

    def redact(self, text: str) -> str:
        parts = urlsplit(self.url)
        login = [parts.username or "", parts.password or ""]
        basic = b64encode(unquote(":".join(login)).encode()).decode() if any(login) else ""
        query = [value for _, value in parse_qsl(parts.query)]
        session = os.environ.get("AWS_SESSION_TOKEN", "")  # AWS quotes it when a signature fails.
        secrets = {self.key, session, basic, *login, *map(unquote, login), *query} - {""}
        for secret in sorted(secrets, key=len, reverse=True):
            # A stand-in key such as "x" must not eat the letters of other words.
            pattern = (
                re.escape(secret) if len(secret) >= 8 else rf"(?<!\w){re.escape(secret)}(?!\w)"
            )
            text = re.sub(pattern, HIDDEN, text)
        return re.sub(r"[\w-]+\*{3,}[\w-]*", HIDDEN, text)  # A key that the provider half masked.


def find_endpoint(provider: str, base_url: str | None) -> Endpoint:
    url_variable, key_variable = VARIABLES[provider][:2]
    default = OLLAMA_URL if provider == "ollama" else PROVIDERS.get(provider)
    url = os.environ.get(url_variable) or default if base_url is None else base_url
    if url is None and provider == "azure":
        raise InputError(
            f"{url_variable} is not set, and azure models need it. Set it or base_url to your "
            "resource's address, such as https://NAME.openai.azure.com."
        )
    if url is not None and not is_http(url.strip()):
        # The value is not quoted, since a malformed URL may hold a password anywhere.
        raise InputError(
            f"{url_variable if base_url is None else 'base_url'} is not an http or https URL. "
            "Write it whole, such as http://localhost:8000/v1."
        )
    key = find_key(provider)
    endpoint = Endpoint(provider, (url or "").strip(), key, key_variable)
    if not key and endpoint.is_official:
        raise InputError(
            f"{endpoint.key_variable} is not set, and {provider} models need it. "
            "Set it to your key, or use the model `local`, which needs none."
        )
    if not (key.isascii() and key.isprintable()):
        raise InputError(
            f"{endpoint.key_variable} holds a character that no key has. Copy the key again."
        )
    return endpoint


def find_key(provider: str) -> str:
    keys = (os.environ.get(variable, "").strip() for variable in VARIABLES[provider][1:])
    return next(filter(None, keys), "")


def checked_url(url: str, what: str) -> str:
    """A proxy's upstream. The message quotes nothing, since a malformed URL may hold a key."""
    if not is_http(url := url.strip()) or re.search(r"[?#]|^\w+://[^/]*@", url):
        raise InputError(
            f"{what} must be an http:// or https:// URL with no login or query, such as "
            "https://api.openai.com/v1 or https://api.anthropic.com, or else `local`."
        )
    return url.rstrip("/")


def is_local(name: str) -> bool:
    return name.partition(":")[0].strip() == "local"


def is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return reachable and parts.scheme in ("http", "https") and not re.search(r"\s", url)
