"""The parts of `askfirst.adapters.openai_agents`."""

from askfirst.adapters._versions import require

require("openai-agents")
