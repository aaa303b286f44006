"""Create the table for the proxy's conversations."""

from alembic import op
from sqlalchemy import Column, Float, String, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "snapshots",
        Column("key", String, primary_key=True),
        Column("expires", Float, nullable=False, index=True),
        Column("value", Text, nullable=False),
    )
