"""The parts of `askfirst.adapters.openai_agents`."""

from askfirst.adapters._frameworks.versions import require

require("openai-agents")
