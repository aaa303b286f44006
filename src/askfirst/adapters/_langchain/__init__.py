"""The parts of `askfirst.adapters.langchain`."""

from askfirst.adapters._frameworks.versions import require

require("langchain")
