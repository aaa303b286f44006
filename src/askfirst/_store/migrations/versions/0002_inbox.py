"""Create the tables for deferred questions, and for the writes made while they are resumed."""

from alembic import op
from sqlalchemy import Column, Float, ForeignKey, Integer, String, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "inbox",
        Column("id", String, primary_key=True),
        Column("state", String, nullable=False, index=True),
        Column("created", Float, nullable=False),
        Column("changed", Float, nullable=False),
        Column("expires", Float),
        Column("about", Text, nullable=False),
        Column("replies", Text),
        Column("saved", Text),
        Column("outcome", Text),
    )
    op.create_table(
        "writes",
        Column("id", Integer, primary_key=True),
        Column("entry_id", String, ForeignKey("inbox.id"), nullable=False, index=True),
        Column("call", Text, nullable=False),
        Column("outcome", Text),
    )
