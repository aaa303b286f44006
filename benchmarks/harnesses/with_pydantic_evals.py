"""Through pydantic-evals and one pydantic-ai agent: no progress bar, tracing or storage."""

import asyncio
from contextlib import AsyncExitStack

import episode
from episode import Job
from openai import AsyncOpenAI
from pydantic_ai import Agent, ModelResponse, RequestUsage, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Contains


async def scripted(messages: list, _: object) -> ModelResponse:
    said = episode.reply(messages[-1].parts[-1].content)
    # With no usage, the model would estimate it.
    usage = RequestUsage(input_tokens=episode.PROMPT_TOKENS, output_tokens=episode.OUTPUT_TOKENS)
    part = TextPart(said) if isinstance(said, str) else ToolCallPart(*said)
    return ModelResponse([part], usage=usage)


async def play(job: Job) -> int:
    async with AsyncExitStack() as stack:
        model = FunctionModel(scripted)
        if job.url:
            client = AsyncOpenAI(base_url=job.url, max_retries=0, timeout=None)
            provider = OpenAIProvider(openai_client=await stack.enter_async_context(client))
            model = OpenAIChatModel(episode.MODEL, provider=provider)
        agent = Agent(model, name="reports", system_prompt=episode.SYSTEM, tools=episode.TOOLS)

        async def task(prompt: str) -> str:
            return (await agent.run(prompt)).output

        cases = [
            Case(inputs=episode.prompt(n), evaluators=(Contains(episode.expected(n)),))
            for n in job.shops()
        ]
        dataset = Dataset(name="speed", cases=cases)
        report = await dataset.evaluate(task, max_concurrency=job.at_once, progress=False)
    return sum(case.assertions["Contains"].value for case in report.cases)


if __name__ == "__main__":
    episode.serve(lambda job: asyncio.run(play(job)))
