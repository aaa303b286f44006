"""Through Inspect, which writes its log once: no display, live log, raw API log or servers."""

import episode
from episode import Job
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelAPI, ModelOutput, ModelUsage, modelapi
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, system_message, use_tools
from inspect_ai.tool import ToolDef


@modelapi(name="scripted")
class Scripted(ModelAPI):
    """Leaner than mockllm, which copies each request and counts its tokens."""

    async def generate(self, input: list, *_: object, **__: object) -> ModelOutput:
        said = episode.reply(input[-1].text)
        if isinstance(said, str):
            output = ModelOutput.from_content(self.model_name, said)
        else:
            output = ModelOutput.for_tool_call(self.model_name, *said)
        tokens = episode.PROMPT_TOKENS, episode.OUTPUT_TOKENS
        output.usage = ModelUsage(
            input_tokens=tokens[0], output_tokens=tokens[1], total_tokens=sum(tokens)
        )
        return output


def play(job: Job) -> int:
    tools = [ToolDef(tool).as_tool() for tool in episode.TOOLS]
    task = Task(
        dataset=[Sample(episode.prompt(n), target=episode.expected(n)) for n in job.shops()],
        solver=[system_message(episode.SYSTEM), use_tools(tools), generate()],
        scorer=includes(),
    )
    [log] = eval(
        task,
        model=f"{'openai' if job.url else 'scripted'}/{episode.MODEL}",
        model_base_url=job.url,
        model_args={"responses_api": False} if job.url else {},
        max_samples=job.at_once,
        max_connections=job.at_once,
        display="none",
        score_display=False,
        log_realtime=False,
        log_model_api=False,
        log_buffer=job.episodes,
        log_header_only=True,
        ctl_server=False,
        acp_server=False,
    )
    if log.error:
        raise RuntimeError(log.error.message)
    accuracy = log.results.scores[0].metrics["accuracy"].value
    return round(accuracy * log.results.completed_samples)


if __name__ == "__main__":
    episode.serve(play)
