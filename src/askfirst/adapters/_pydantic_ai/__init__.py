"""The parts of `askfirst.adapters.pydantic_ai`."""

from askfirst.adapters._versions import require

require("pydantic-ai")
