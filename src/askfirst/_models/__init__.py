"""Hosted and local models behind one interface. Their libraries load on first use."""

from askfirst._models.endpoint import Endpoint
from askfirst._models.model import UNREADABLE_ARGS, Model, ModelError, Reply
from askfirst._models.names import open_model
from askfirst._models.structured import Schema, read_object

__all__ = [
    "UNREADABLE_ARGS",
    "Endpoint",
    "Model",
    "ModelError",
    "Reply",
    "Schema",
    "open_model",
    "read_object",
]
