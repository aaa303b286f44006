"""Brings a conversation on each framework to its question, and exits. Its argument is a folder."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path

from askfirst import Inbox
from frameworks import NAMES, Script, app_on, shop

STEPS = [
    shop.FIND,
    shop.call("refund", customer_id="C1"),
    *shop.RIGHT_SAM,
    "Your refund is on its way.",
]


@contextmanager
def app_in(folder, framework, ran, **keys):
    def make(**own):
        app = app_on(framework)(Script(*STEPS), shop.tools(ran), shop.POLICY, own=own, **keys)
        app.mode = "sync"
        return app

    if framework != "langchain":
        yield make()
        return
    from langgraph.checkpoint.sqlite import SqliteSaver

    with SqliteSaver.from_conn_string(str(folder / "threads.db")) as checkpointer:
        yield make(checkpointer=checkpointer)


if __name__ == "__main__":
    folder, left = Path(sys.argv[1]), {}
    for name in NAMES:
        with app_in(folder, name, []) as app:
            paused = app.say(shop.SAM).saved
        with app_in(folder, name, [], ask=Inbox(folder / "inbox.db")) as app:
            left[name] = {"paused": paused, "entry": app.say(shop.SAM).outcome.entry.id}
    (folder / "left.json").write_text(json.dumps(left))
