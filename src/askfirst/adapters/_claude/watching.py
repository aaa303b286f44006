"""A conversation of the SDK's that the gate only watches. No hook has an output."""

from askfirst._drafting import claude_code
from askfirst.adapters._claude import tools
from askfirst.adapters._claude.outputs import Json
from askfirst.adapters._claude.session import Session
from askfirst.adapters._turn import Slot, Turn


class Watching(Session):
    async def prompt(self, data: Json) -> Json:
        self.memory.state, self.memory.text, self.memory.handoff = "working", None, None
        if self._is_users(data["prompt"]):
            self.gate.hear(data["prompt"])
        return {}

    async def display(self, data: Json) -> Json:
        self._remarks.append(data["delta"])
        return {}

    async def before(self, data: Json) -> Json:
        slot = Slot(tools.call_of(self._policy, data))
        text, self._remarks = "\n\n".join(self._remarks), []
        if read := tools.empty_read(self._policy, slot.call, data["cwd"]):
            self.gate.observe(read, tools.EMPTY_FILE)
        Turn([slot]).watch(self.gate, text, final=False)
        return {}

    async def after(self, data: Json) -> Json:
        call, failed = tools.call_of(self._policy, data), "error" in data
        result = data["error"] if failed else tools.result_of(data["tool_response"])
        if call.name == claude_code.ASK and isinstance(result, dict):
            result = result.get("answers")
        Slot(call, allowed=call).observe(self.gate, self._policy, result, error=failed)
        return {}

    async def batch(self, data: Json) -> Json:
        return {}

    async def stop(self, data: Json) -> Json:
        text, self._remarks = data.get("last_assistant_message", ""), []
        self._note_scheduled(data)
        Turn().watch(self.gate, text, final=True)
        self.memory.state, self.memory.text = "answered", text
        return {}
