"""No harness: three calls of the client that askfirst uses, `pydantic_ai.direct`, and the tools."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

import episode
from episode import Job
from openai import AsyncOpenAI
from pydantic_ai import ModelRequest, SystemPromptPart, Tool, ToolReturnPart, UserPromptPart
from pydantic_ai.direct import model_request
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

TOOLS = {tool.__name__: tool for tool in episode.TOOLS}
DEFINITIONS = [Tool(tool, strict=False).tool_def for tool in episode.TOOLS]


async def in_process(prompt: str) -> str:
    said = episode.reply(prompt)
    while not isinstance(said, str):
        said = episode.reply(await TOOLS[said[0]](**said[1]))
    return said


async def over_http(model: OpenAIChatModel, prompt: str) -> str:
    parameters = ModelRequestParameters(function_tools=DEFINITIONS)
    history = [ModelRequest([SystemPromptPart(episode.SYSTEM), UserPromptPart(prompt)])]
    while True:
        response = await model_request(
            model, history, model_request_parameters=parameters, instrument=False
        )
        if not response.tool_calls:
            return response.text
        [call] = response.tool_calls
        result = await TOOLS[call.tool_name](**call.args_as_dict())
        returned = ToolReturnPart(call.tool_name, result, call.tool_call_id)
        history += [response, ModelRequest([returned])]


async def passes(job: Job, answer: Callable[[str], Awaitable[str]]) -> int:
    shops = iter(job.shops())

    async def work() -> int:
        return sum([episode.expected(n) in await answer(episode.prompt(n)) for n in shops])

    return sum(await asyncio.gather(*(work() for _ in range(job.at_once))))


async def play(job: Job) -> int:
    if not job.url:
        return await passes(job, in_process)
    async with AsyncOpenAI(base_url=job.url, max_retries=0, timeout=None) as client:
        model = OpenAIChatModel(episode.MODEL, provider=OpenAIProvider(openai_client=client))
        return await passes(job, partial(over_http, model))


if __name__ == "__main__":
    episode.serve(lambda job: asyncio.run(play(job)))
