"""The parts of `askfirst.adapters.langchain`."""

from askfirst.adapters._versions import require

require("langchain")
