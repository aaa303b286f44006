"""Each prefix with its real client, and a user's own pydantic-ai model, on a scripted server."""

import asyncio
import json
import sys

import pytest
from model_server import Drop, Fail, Hang, Say, in_turn
from pydantic_ai.messages import ModelResponse, TextPart
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from askfirst._errors import InputError
from askfirst._messages import Call, Message, ToolSpec
from askfirst._models import ModelError, open_model
from askfirst._models.endpoint import PROVIDERS, VARIABLES, Endpoint
from askfirst._models.prices import price
from askfirst._models.providers import connect

KEY = "dummy-key-0123456789"
START = [Message("system", "Be brief."), Message("user", "Revenue?")]
TOOLS = [ToolSpec("report", "Sales.", {"type": "object", "properties": {"n": {"type": "number"}}})]
SCHEMA = {"type": "object", "properties": {"by": {"type": "string", "enum": ["card", "voucher"]}}}
BEDROCK = "bedrock:us.anthropic.claude-sonnet-4-5-20250929-v1:0"
ROUTES = {
    "azure:prod": "/openai/v1/chat/completions",
    "azure:gpt-5.6": "/openai/v1/responses",
    "azure-chat:gpt-5.6": "/openai/v1/chat/completions",
    "azure-responses:prod": "/openai/v1/responses",
    BEDROCK: "/model/us.anthropic.claude-sonnet-4-5-20250929-v1%3A0/converse",
    "google:gemini-flash-latest": "/v1beta/models/gemini-flash-latest:generateContent",
    "ollama:llama3.1:8b": "/v1/chat/completions",
    "openai-chat:gpt-5.6": "/chat/completions",
    "openai-responses:mine": "/responses",
    "openrouter:google/gemini-3-pro": "/api/v1/chat/completions",
}
ONE_OF_EACH = ["azure:prod", BEDROCK, "google:gemini", "ollama:llama3", "openrouter:google/gemini"]
PACKAGES = {"bedrock": "boto3", "google": "google.genai"}

pytestmark = [
    pytest.mark.usefixtures("waits"),
    pytest.mark.filterwarnings("ignore:Model .* is deprecated"),
]


@pytest.fixture(autouse=True)
def dummy_credentials(monkeypatch, tmp_path, no_real_provider):
    """No client has a reason, or a way, to look for the machine's own."""
    for variables in VARIABLES.values():
        monkeypatch.setenv(variables[1], KEY)
    for variable in ("AWS_BEARER_TOKEN_BEDROCK", "AWS_PROFILE", "OPENAI_API_VERSION"):
        monkeypatch.delenv(variable, raising=False)
    for variable in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(variable, str(tmp_path / "absent"))
    for variable in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("AWS_REGION", "us-east-1")


def complete(model, messages=START, tools=TOOLS, schema=None):
    async def once():
        try:
            return await model.complete(messages, tools, schema)
        finally:
            await model.close()

    return asyncio.run(once())


@pytest.fixture
def ask(server):
    def ask(name, *steps, messages=START, path="", **settings):
        prefix = name.partition(":")[0]
        pytest.importorskip(PACKAGES.get(prefix, "openai"))
        server.script = in_turn(*steps)
        url = server.url + ("/api/v1" if prefix == "openrouter" else path)
        return complete(open_model(name, base_url=url, max_tokens=99, **settings), messages)

    return ask


def after(reply):
    return [*START, reply.message, Message("tool", "1234", answers=reply.message.calls[0])]


@pytest.mark.parametrize("name", ROUTES)
def test_a_call_and_its_result_make_the_round_trip(ask, server, name, recwarn):
    reply = ask(name, Say("Looking.", [("report", {"n": 1})]))
    assert reply.message.calls == (Call("report", {"n": 1}),)
    assert (reply.prompt_tokens, reply.cached_tokens, reply.output_tokens) == (30, 20, 5)
    assert ask(name, "Done.", messages=after(reply)).message.text == "Done."
    assert server.paths == [ROUTES[name]] * 2
    assert all(each in json.dumps(server.requests[1]) for each in ("Be brief.", "Sales.", "1234"))
    assert KEY in str(server.headers[0])
    assert '"strict": true' not in json.dumps(server.requests)
    assert not [each for each in recwarn if each.category is UserWarning]


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_a_fault_is_retried_by_askfirst_alone(ask, server, waits, name):
    assert ask(name, Fail(429), Fail(500), Drop(), "Done.").message.text == "Done."
    assert (len(server.requests), len(waits)) == (4, 3)


@pytest.mark.parametrize("name", ["google:gemini", BEDROCK])
def test_a_hang_is_timed_out(ask, name):
    assert ask(name, Hang(), "Done.", timeout=1).message.text == "Done."


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_a_wrong_key_stops_the_run_and_is_not_shown(ask, name):
    with pytest.raises(InputError, match="may use this model") as caught:
        ask(name, Fail(403, f"Refused {KEY}"))
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("name", ["openrouter:google/gemini-3-pro", "google:gemini-3-pro"])
def test_geminis_sealed_reasoning_goes_back(ask, server, name):
    reply = ask(name, Say(calls=[("report", {})], thinking="c2VhbGVk"))
    ask(name, "Done.", messages=after(reply))
    assert "c2VhbGVk" in json.dumps(server.requests[1])


def test_claude_on_openrouter_is_asked_to_cache(ask, server):
    ask("openrouter:anthropic/claude-sonnet-4.5", "Done.")
    assert "cache_control" in json.dumps(server.requests)


def test_openai_at_openrouters_address_is_openrouter():
    endpoint = Endpoint("openai", PROVIDERS["openrouter"], KEY)
    assert isinstance(connect("openai", "google/gemini", endpoint, 1).model, OpenRouterModel)


def test_an_openrouter_name_needs_its_maker(ask):
    with pytest.raises(InputError, match="maker"):
        ask("openrouter:gemini", "Done.")


@pytest.mark.parametrize("url", ["https://eu.api.openai.com/v1", "https://a.openai.azure.com/v1"])
def test_openais_regions_and_azure_get_the_newer_name_for_the_limit(url):
    model = connect("openai", "prod", Endpoint("openai", url, KEY), 1).model
    assert model.profile["openai_chat_supports_max_completion_tokens"]


@pytest.mark.parametrize("name", ["gpt-5.4-pro", "gpt-5.5-pro", "o3-pro", "gpt-5-codex"])
def test_a_responses_only_model_gets_that_api_from_openai_itself(ask, server, monkeypatch, name):
    ask(f"openai:{name}", "Done.")
    monkeypatch.setitem(PROVIDERS, "openai", server.url)
    ask(f"openai:{name}", "Done.")
    assert server.paths == ["/chat/completions", "/responses"]


def test_azure_takes_an_api_version_from_the_url_or_the_environment(ask, server, monkeypatch):
    ask("azure:prod", "Done.", path="/openai/deployments/prod?api-version=1")
    monkeypatch.setenv("OPENAI_API_VERSION", "2")
    ask("azure:prod", "Done.")
    route = "/openai/deployments/prod/chat/completions?api-version="
    assert server.paths == [f"{route}1", f"{route}2"]
    assert server.requests[0]["max_completion_tokens"] == 99


def test_google_takes_geminis_name_for_the_key(ask, server, monkeypatch):
    monkeypatch.delenv("GOOGLE_API_KEY")
    monkeypatch.setenv("GEMINI_API_KEY", "dummy-gemini")
    ask("google:gemini", "Done.")
    assert server.headers[0]["x-goog-api-key"] == "dummy-gemini"


def test_bedrock_uses_an_api_key_and_never_sends_it_in_the_clear(ask, server, monkeypatch):
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "dummy-bearer")
    with pytest.raises(ModelError, match="Bearer authorization requires an HTTPS endpoint"):
        ask(BEDROCK, "Done.")
    assert not server.requests


@pytest.mark.parametrize("name", ["azure:prod", "google:gemini-flash-latest", "ollama:llama3"])
def test_a_schema_goes_out_under_each_prefix(server, name):
    pytest.importorskip(PACKAGES.get(name.partition(":")[0], "openai"))
    complete(open_model(name, base_url=server.url), tools=[], schema=SCHEMA)
    assert "voucher" in json.dumps(server.requests)


def test_bedrock_says_what_it_lacks(ask, monkeypatch):
    boto3 = pytest.importorskip("boto3")
    monkeypatch.delenv("AWS_REGION")
    monkeypatch.delenv("AWS_DEFAULT_REGION", raising=False)
    with pytest.raises(InputError, match="AWS_REGION"):
        ask(BEDROCK, "Done.")
    monkeypatch.setattr(boto3.Session, "get_credentials", lambda self: None)
    with pytest.raises(InputError, match="no AWS credentials"):
        ask(BEDROCK, "Done.")


@pytest.mark.parametrize("prefix", PACKAGES)
def test_a_missing_package_gives_the_install_command(server, monkeypatch, prefix):
    monkeypatch.setitem(sys.modules, f"pydantic_ai.models.{prefix}", None)
    with pytest.raises(InputError, match=rf"pip install 'pydantic-ai-slim\[{prefix}\]'"):
        open_model(f"{prefix}:any", base_url=server.url).load()


def own_claude(server, **settings):
    provider = AnthropicProvider(base_url=server.url, api_key=KEY)
    return AnthropicModel(
        "claude-sonnet-4-5", provider=provider, settings={"max_tokens": 99, **settings}
    )


@pytest.mark.parametrize("own", [False, True], ids=["named", "own"])
def test_claudes_cache_reads_and_writes_are_counted_and_priced(server, waits, own):
    server.script = in_turn(Fail(529), Say("Done.", cache_writes=4))
    model = open_model(own_claude(server) if own else "anthropic:claude-sonnet-4-5")
    reply = complete(model)
    assert (model.name, len(server.requests), len(waits)) == ("anthropic:claude-sonnet-4-5", 2, 1)
    tokens = reply.prompt_tokens, reply.output_tokens, reply.cached_tokens, reply.cache_write_tokens
    assert tokens == (30, 5, 20, 4)
    assert price(model, *tokens) * 1e6 == pytest.approx(6 * 3 + 20 * 0.3 + 4 * 3.75 + 5 * 15)


def test_an_own_model_keeps_its_settings_and_its_client_stays_open(server):
    own = own_claude(server, cache=False, extra_headers={"x-team": "secret"})
    model = open_model(own, temperature=0)
    assert complete(model).cached_tokens == 0
    assert (server.headers[0]["x-team"], server.requests[0]["max_tokens"]) == ("secret", 99)
    assert not own.client.is_closed()
    assert "secret" not in model.identity
    assert model.identity != open_model(own_claude(server), temperature=0).identity


def test_an_own_models_key_is_not_shown(server):
    server.script = in_turn(Fail(401, f"Refused {KEY}"))
    with pytest.raises(InputError, match="its credentials") as caught:
        complete(open_model(own_claude(server)))
    assert KEY not in str(caught.value)


def test_a_fallback_model_is_retried_when_all_of_its_models_fail(server):
    provider = OpenAIProvider(base_url=server.url, api_key=KEY)
    own = FallbackModel(*(OpenAIChatModel(name, provider=provider) for name in "ab"))
    server.script = in_turn(Fail(500), Fail(500), Fail(400), Fail(400, f"Refused {KEY}"))
    with pytest.raises(ModelError, match="HTTP 400") as caught:
        complete(open_model(own))
    assert [body["model"] for body in server.requests] == list("abab")
    assert KEY not in str(caught.value)


def test_an_own_model_is_held_to_a_schema(server):
    provider = OpenAIProvider(base_url=server.url, api_key=KEY)
    complete(open_model(FallbackModel(OpenAIChatModel("a", provider=provider))), START, [], SCHEMA)
    assert "voucher" in json.dumps(server.requests[0]["response_format"])


def test_an_own_model_needs_no_server():
    own = FunctionModel(
        lambda messages, info: ModelResponse([TextPart(info.function_tools[0].name)])
    )
    assert complete(open_model(own)).message.text == "report"
