"""Create the tables for runs, episodes and model calls."""

from alembic import op
from sqlalchemy import Boolean, Column, ForeignKey, Integer, String, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "runs",
        Column("id", Integer, primary_key=True),
        Column("fingerprint", String, nullable=False),
        Column("finished", Boolean, nullable=False),
        Column("about", Text, nullable=False),
        Column("cases", Text, nullable=False),
    )
    op.create_table(
        "episodes",
        Column("run_id", Integer, ForeignKey("runs.id"), primary_key=True),
        Column("case_id", String, primary_key=True),
        Column("arm", String, primary_key=True),
        Column("repeat", Integer, primary_key=True),
        Column("episode", Text, nullable=False),
    )
    op.create_table(
        "model_calls",
        Column("key", String, primary_key=True),
        Column("reply", Text, nullable=False),
    )
