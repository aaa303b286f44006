"""Today's tables. A change here needs a new file in `migrations/versions` and a new `REVISION`."""

from sqlalchemy import Boolean, Column, Float, ForeignKey, Integer, MetaData, String, Table, Text

from askfirst._store.encoding import JsonText

REVISION = "0003"

metadata = MetaData()

runs = Table(
    "runs",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("fingerprint", String, nullable=False),
    Column("finished", Boolean, nullable=False),
    Column("about", JsonText, nullable=False),
    Column("cases", Text, nullable=False),
)

episodes = Table(
    "episodes",
    metadata,
    Column("run_id", ForeignKey("runs.id"), primary_key=True),
    Column("case_id", String, primary_key=True),
    Column("arm", String, primary_key=True),
    Column("repeat", Integer, primary_key=True),
    Column("episode", JsonText, nullable=False),
)

model_calls = Table(
    "model_calls",
    metadata,
    Column("key", String, primary_key=True),
    Column("reply", JsonText, nullable=False),
)

inbox = Table(
    "inbox",
    metadata,
    Column("id", String, primary_key=True),
    Column("state", String, nullable=False, index=True),
    Column("created", Float, nullable=False),
    Column("changed", Float, nullable=False),
    Column("expires", Float),
    Column("about", JsonText, nullable=False),
    Column("replies", JsonText),
    Column("saved", JsonText),
    Column("outcome", JsonText),
)

writes = Table(
    "writes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("entry_id", ForeignKey("inbox.id"), nullable=False, index=True),
    Column("call", JsonText, nullable=False),
    Column("outcome", JsonText),
)

snapshots = Table(
    "snapshots",
    metadata,
    Column("key", String, primary_key=True),
    Column("expires", Float, nullable=False, index=True),
    Column("value", JsonText, nullable=False),
)
