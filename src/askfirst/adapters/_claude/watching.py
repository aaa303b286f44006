"""A conversation of the SDK's that the gate only watches. No hook has an output."""

from askfirst._drafting import claude_code
from askfirst._session import Slot
from askfirst.adapters._claude import tools
from askfirst.adapters._claude.events import Events
from askfirst.adapters._claude.outputs import Json


class Watching(Events):
    async def prompt(self, data: Json) -> Json:
        known = self.session.memory
        known.state, known.text, known.handoff = "working", None, None
        if self._is_users(data["prompt"]):
            self.session.user(data["prompt"])
        return {}

    async def display(self, data: Json) -> Json:
        self._remarks.append(data["delta"])
        return {}

    async def before(self, data: Json) -> Json:
        call = tools.call_of(self._policy, data)
        text, self._remarks = "\n\n".join(self._remarks), []
        if read := tools.empty_read(self._policy, call, data["cwd"]):
            self.session.gate.observe(read, tools.EMPTY_FILE)
        await self.session.aread(text, [call])
        self.session.review(text, [call])
        return {}

    async def after(self, data: Json) -> Json:
        call, failed = tools.call_of(self._policy, data), "error" in data
        result = data["error" if failed else "tool_response"]
        if call.name == claude_code.ASK and isinstance(result, dict):
            result = result.get("answers")
        result = tools.result_of(data["tool_name"], result)
        self.session.tool_result(Slot(call, allowed=call), result, error=failed)
        return {}

    async def batch(self, data: Json) -> Json:
        return {}

    async def stop(self, data: Json) -> Json:
        text, self._remarks = data.get("last_assistant_message", ""), []
        self._note_scheduled(data)
        self.session.review(text, [])
        self.session.conclude(text)
        return {}
