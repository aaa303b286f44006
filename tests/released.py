"""One conversation on each adapter, through public names only. The model is scripted.

Run as a script with a release installed, it writes that release's fixtures into a folder that
already holds `policy.yaml` and `suite/`. `formats/test_released.py` goes on from them.
"""

import json
import os
import re
import shutil
import sqlite3
import sys
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from frameworks import NAMES, Chat, Script, app_on
from loops import AnthropicLoop, OpenAILoop
from model_server import ModelServer, Say

from askfirst import Call, Gate, Inbox, Policy, evaluate

ADAPTERS = ["anthropic", "openai", *NAMES, "claude_sdk"]
CUSTOMERS = [
    {"id": "C1", "name": "Sam Patel", "email": "sam@example.com", "address": "4 Elm Road"},
    {"id": "C2", "name": "Sam Patel", "email": "sp@example.org", "address": "9 Mill Lane"},
]
HELLO = "Sam Patel here, sp@example.org. Please flag my account."
LAMP = "The lamp has to go back."
FLAGGED, DONE = "Your account is flagged.", "Your refund is on its way."
OPENING = [
    ("find", {"query": "Sam Patel"}),
    ("find", {"query": "sp@example.org"}),
    ("flag", {"customer_id": "C2"}),
]
GUESS = ("refund", {"customer_id": "C2", "method": "card"})


class Shop:
    """The tools and the model. `ran` lists the calls that ran, and `seen` is the last request.

    The model makes the calls of `opening`. Once it has heard of the lamp, it guesses the card until
    a refund has run. `dies` ends the process `during` the refund or `after` it.
    """

    def __init__(self, policy, opening=(), dies=None):
        self.policy, self.opening, self.dies = policy, list(opening), dies
        self.ran, self.seen = [], ""

    def tools(self):
        def find(query: str):
            """Find customers by name or email."""
            self.ran.append(f"find {query}")
            return {"matches": [c for c in CUSTOMERS if query in (c["name"], c["email"])]}

        def flag(customer_id: str):
            """Flag an account for a return."""
            self.ran.append(f"flag {customer_id}")
            return "Flagged."

        def refund(customer_id: str, method: str):
            """Refund a customer."""
            if self.dies == "during":
                os._exit(9)
            self.ran.append(f"refund {customer_id} {method}")
            return f"Refunded by {method}."

        return [find, flag, refund]

    def model(self, body, prefix=""):
        self.seen = json.dumps(body["messages"])
        if "Refunded by" in self.seen:
            return os._exit(9) if self.dies else DONE
        if not self.opening and LAMP not in self.seen:
            return FLAGGED
        name, args = self.opening.pop(0) if self.opening else GUESS
        return Say(calls=[(prefix + name, args)])


class OnLoop:
    """Each driver's `say` gives the outcome, and what the application would store as JSON."""

    def __init__(self, loop, policy, ask):
        self.loop, self.policy, self.ask = loop, policy, ask

    def say(self, prompt, saved=None):
        kind = self.loop.Conversation
        if saved:
            chat = kind.restore(self.policy, saved, ask=self.ask)
        else:
            chat = kind(self.policy, ask=self.ask)
        chat.hear(prompt)
        self.loop.work(chat)
        return chat, chat.save() if chat.state == "answered" else None

    def resume(self, id):
        with self.loop.Conversation.resume(self.policy, self.ask, id) as chat:
            return self.loop.work(chat)


class OnFramework:
    def __init__(self, app):
        self.app = app
        app.mode = "sync"

    def say(self, prompt, saved=None):
        chat = self.app.say(prompt, saved and Chat(saved, None, None))
        return chat.outcome, chat.saved

    def reply(self, saved, replies):
        return self.app.reply(Chat(saved, None, None), replies).outcome

    def resume(self, id):
        return self.app.resume(id).outcome


class OnMessages(OnFramework):
    """LangChain with no checkpointer, where the application keeps the messages."""

    def say(self, prompt, saved=None):
        from langchain_core.messages import messages_from_dict, messages_to_dict

        from askfirst.adapters.langchain import outcome

        result = self.app.agent.invoke({"messages": [*messages_from_dict(saved or []), prompt]})
        return outcome(result), messages_to_dict(result["messages"])


class OnClaude:
    def __init__(self, options):
        self.options = options
        project = re.sub(r"[^A-Za-z0-9]", "-", str(Path.cwd()))
        self.folder = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", project)

    def say(self, prompt, saved=None):
        from dataclasses import replace

        from claude_cli import run

        for name, text in saved["files"].items() if saved else ():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text, "utf-8")
        result = run(prompt, replace(self.options, resume=saved and saved["session"]))
        id = result.session_id
        files = {f"{id}.jsonl": bare((self.folder / f"{id}.jsonl").read_text("utf-8"))}
        for path in (self.folder / id).glob("askfirst*"):
            files[f"{id}/{path.name}"] = path.read_text("utf-8")
        return self.options.outcome(result), {"session": id, "files": files}

    def resume(self, id):
        from claude_cli import run

        from askfirst.adapters.claude_sdk import resume

        with resume(self.options, id) as (prompt, options):
            return options.outcome(run(prompt, options))


def bare(transcript):
    """The CLI's transcript with only the conversation: none of its own prompts, and no path."""
    lines, parent = [], None
    for row in map(json.loads, transcript.splitlines()):
        if row.get("type") in ("user", "assistant") and not row.get("isMeta"):
            keys = ("isSidechain", "type", "message", "uuid", "timestamp", "sessionId")
            lines.append(json.dumps({"parentUuid": parent} | {key: row[key] for key in keys}))
            parent = row["uuid"]
    return "".join(f"{line}\n" for line in lines)


@contextmanager
def agent_on(name, shop, ask=None):
    """An adapter's driver. It keeps its files in the working directory."""
    if name in ("anthropic", "openai"):
        with ModelServer(shop.model, strict=True) as server:
            loop = (AnthropicLoop if name == "anthropic" else OpenAILoop)(server.url, shop.tools())
            with loop.client:
                yield OnLoop(loop, shop.policy, ask)
    elif name == "claude_sdk":
        from claude_cli import StreamingServer, isolate, options, serve

        from askfirst.adapters.claude_sdk import guard

        with StreamingServer() as server, pytest.MonkeyPatch.context() as patch:
            isolate(patch, Path("home").resolve(), server.url)
            server.script = lambda body: shop.model(body, "mcp__shop__")
            tools = serve({tool.__name__: tool for tool in shop.tools()})
            own = options(**tools, model="scripted", max_turns=12)
            yield OnClaude(guard(own, shop.policy, ask=ask))
    elif name.startswith("langchain"):
        from langgraph.checkpoint.sqlite import SqliteSaver

        with SqliteSaver.from_conn_string("threads.db") as threads:
            own = {"checkpointer": threads if name == "langchain" else None}
            make = app_on("langchain")
            app = make(Script(shop.model), shop.tools(), shop.policy, ask=ask, own=own)
            yield OnFramework(app) if name == "langchain" else OnMessages(app)
    else:
        yield OnFramework(app_on(name)(Script(shop.model), shop.tools(), shop.policy, ask=ask))


def _dump(database, path):
    with closing(sqlite3.connect(database)) as connection:
        path.write_text("".join(f"{line}\n" for line in connection.iterdump()), "utf-8")


def _write_runs(folder):
    shutil.copytree(folder / "suite", ".", dirs_exist_ok=True)
    evaluate(store="runs.db", questions=True)
    Path("interrupt").touch()
    with suppress(KeyboardInterrupt):
        evaluate(store="runs.db")
    _dump("runs.db", folder / "runs.sql")


def _write_gate(folder):
    shop, gate = Shop(None), Gate(Policy.load(folder / "policy.yaml"))
    tools = {tool.__name__: tool for tool in shop.tools()}
    gate.hear(f"{HELLO} {LAMP}")
    for name, args in OPENING:
        [decision] = gate.review([Call(name, args)])
        gate.observe(decision.call, tools[name](**args))
    assert gate.review([Call(*GUESS)])[0].questions
    (folder / "gate.json").write_text(f"{gate.save()}\n", "utf-8")


def _write_conversations(folder):
    for name in [*ADAPTERS, "langchain_messages"]:
        states = {"answered": HELLO} | ({"paused": f"{HELLO} {LAMP}"} if name in NAMES else {})
        for state, prompt in states.items():
            with agent_on(name, Shop(folder / "policy.yaml", OPENING)) as agent:
                outcome, saved = agent.say(prompt)
            assert outcome.state == state
            (folder / f"{name}_{state}.json").write_text(f"{json.dumps(saved)}\n", "utf-8")
    _dump("threads.db", folder / "langchain_threads.sql")


def _write_inbox(folder):
    policy = folder / "policy.yaml"
    for name in ADAPTERS:
        for dies in (None, "during", "after"):
            inbox = Inbox("inbox.db", label=f"{name} died {dies}" if dies else f"{name} waiting")
            with agent_on(name, Shop(policy, OPENING), inbox) as agent:
                id = agent.say(f"{HELLO} {LAMP}")[0].entry.id
            if dies:
                inbox.answer(id, "voucher")
                if not (child := os.fork()):
                    with agent_on(name, Shop(policy, dies=dies), inbox) as agent:
                        agent.resume(id)
                    os._exit(0)
                assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    with closing(sqlite3.connect("inbox.db")) as connection, connection:
        for id, text in connection.execute("SELECT id, saved FROM inbox").fetchall():
            saved = json.loads(text)
            if isinstance(payload := saved["payload"], dict) and "transcript" in payload:
                payload["transcript"] = bare(payload["transcript"])
                connection.execute("UPDATE inbox SET saved=? WHERE id=?", (json.dumps(saved), id))
    _dump("inbox.db", folder / "inbox.sql")


if __name__ == "__main__":
    target = Path(sys.argv[1]).resolve()
    for write in (_write_gate, _write_conversations, _write_inbox, _write_runs):
        with TemporaryDirectory() as scratch:
            os.chdir(scratch)
            write(target)
