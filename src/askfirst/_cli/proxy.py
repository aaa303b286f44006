"""`askfirst proxy`"""

import asyncio
import logging
import sys
from math import isfinite
from pathlib import Path
from typing import Annotated

from typer import Option

from askfirst._errors import InputError

_STORE = str(Path(".askfirst", "proxy.db"))


def command(
    policy: Annotated[Path, Option(metavar="FILE", help="The policy to enforce.")],
    upstream: Annotated[
        str,
        Option(metavar="URL", help="The base URL that the agent had, or local for a local model."),
    ],
    port: Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes any.")] = 8787,
    host: Annotated[str, Option(metavar="ADDRESS", help="Where to listen.")] = "127.0.0.1",
    store: Annotated[
        str, Option(metavar="URL", help="A SQLite file or a postgresql:// URL.")
    ] = _STORE,
    keep: Annotated[
        float, Option(metavar="HOURS", help="How long a conversation is stored after a reply.")
    ] = 168,
    watch: Annotated[
        bool, Option("--watch", help="Change nothing, and only log what the gate would do.")
    ] = False,
    allow: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Let this key, kind of tool or path pass the gate unchecked."),
    ] = None,
    log_content: Annotated[
        bool, Option("--log-content", help="Also log arguments and text, which may be private.")
    ] = False,
) -> None:
    """Put the gate between any agent and its model."""
    from askfirst._models import open_model
    from askfirst._models.endpoint import is_local
    from askfirst._policy import Policy
    from askfirst._proxy import LocalUpstream, Proxy, StoredConversations, Upstream, listen, serve
    from askfirst._store.snapshots import Snapshots

    if not (isfinite(keep) and keep > 0):
        raise InputError("--keep must be a number of hours above 0.")
    rules, model = Policy.load(policy), open_model(upstream) if is_local(upstream) else None
    provider = LocalUpstream(model) if model else Upstream(upstream)
    allowed = [name.strip() for each in allow or () for name in each.split(",") if name.strip()]
    listener, url = listen(host, port)

    async def run() -> None:
        sweeping = asyncio.create_task(conversations.sweep())
        await serve(Proxy(provider, conversations, allowed), listener)
        sweeping.cancel()
        await provider.close()

    with listener, Snapshots(store, keep * 3600) as snapshots:
        conversations = StoredConversations(
            rules, snapshots, enforce=not watch, log_content=log_content
        )
        if model:
            model.load()
        logging.basicConfig(stream=sys.stderr, format="%(asctime)s %(levelname)s %(message)s")
        logging.getLogger("askfirst.decisions").setLevel(logging.INFO)
        doing, otherwise = ("Watching", "enforced") if watch else ("Enforcing", "only watched")
        own = ", ".join(name for name, tool in rules.tools.items() if tool.enforce is watch)
        but = f" These tools are {otherwise}: {own}." if own else ""
        print(f"{doing} the policy on {url}, for {upstream.strip()}.{but}")
        print(f"Give the agent OPENAI_BASE_URL={url}/v1 or ANTHROPIC_BASE_URL={url}", flush=True)
        asyncio.run(run())
