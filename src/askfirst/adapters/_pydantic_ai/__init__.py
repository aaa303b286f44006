"""The parts of `askfirst.adapters.pydantic_ai`."""

from askfirst.adapters._frameworks.versions import require

require("pydantic-ai")
