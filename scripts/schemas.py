"""Write the JSON Schemas of policies and suites from their pydantic models.

Usage: python scripts/schemas.py

A model gives the keys, types and defaults. This adds what an editor shows for each key, and the
short forms and the rules that the models hold in validators.
"""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from askfirst import Policy
from askfirst._evaluation.suite.case import Case
from askfirst._evaluation.suite.keys import OWN_AGENTS, SuiteFile
from askfirst._files.values import LABELS

Schema = dict[str, Any]

FOLDER = Path(__file__).parents[1] / "src" / "askfirst" / "schemas"
VERSION = "The format of this file."
MODEL_KEYS = {
    "model": "local, local:HUB_REPO, local:FILE.gguf, or PROVIDER:NAME as in openai:NAME.",
    "base_url": "The address of a server that speaks the provider's API. The default comes from "
    "the provider's own variable, such as OPENAI_BASE_URL. The server gets your key if one is set.",
    "temperature": "The sampling temperature. It is 0 for a local model, and otherwise the "
    "provider's default. It is left out, with a warning, for a model known to refuse it.",
    "max_tokens": "The most tokens in one reply, its thinking included. It is 200 for a local "
    "model, 16,384 on Anthropic, and otherwise the provider's default.",
    "request_timeout": "Seconds for each attempt at a model call.",
}
DESCRIPTIONS = {
    "Policy": {
        "version": VERSION,
        "max_rounds": "Rounds of questions for each request. null lifts the cap.",
        "entities": "The kinds of record that tools act on, by name.",
        "tools": "Each tool's rules, by its name. A tool that is not listed counts as a write.",
        "before_answer": "Calls that must have succeeded before the final answer.",
        "reader": "A second model, which reads the conversation blind and must agree with a write.",
        "language": "The language of the gate's questions. The context's `language` outranks it.",
        "sentences": "By language, the sentences to use in place of the gate's own.",
        "names": "By language, what a customer calls an entity, an argument, a field, a tool or a "
        "choice.",
    },
    "ReaderKeys": MODEL_KEYS | {"request_timeout": "Seconds for one reading, with its retries."},
    "Entity": {
        "question": "What to ask when it is not known which record is meant, perhaps by language.",
        "ask_for": "Identifiers that the user can supply and a lookup can use, best first.",
        "private": "Fields hidden until the record is resolved. They make the entity an identity.",
        "match_on": "JMESPaths to fields by which the user's words may single out a record.",
        "confirm": "Whether the user's yes resolves the one record that the agent named.",
    },
    "ToolRules": {
        "effect": "What the tool does. The default is write.",
        "description": "What the tool is for, as the reader is told. The default is its own.",
        "failed": "A JMESPath into the result that is true for a failed call.",
        "provides": "Facts that the agent can find out with this tool, each with its JMESPath.",
        "finds": "The records that this tool returns.",
        "args": "The arguments that must not be guessed, by name or by a path such as items[].id.",
        "repeatable": "Whether the same write may run again with no new request for it.",
        "enforce": "Whether this tool is enforced or only watched, whatever the adapter says.",
        "after": "Calls that must have succeeded before this one.",
    },
    "Finds": {
        "entity": "The kind of record, as named under entities.",
        "records": "A JMESPath to the records in the result. The default is the result itself.",
        "id": "A JMESPath to the id in a record. The default is the record itself.",
        "total": "A JMESPath to the full count of a paged result.",
        "by": "The search arguments. The default is all but those for paging.",
    },
    "ArgRule": {
        "entity": "The argument must be the id of a resolved record of this kind.",
        "choices": "The values among which the user chooses, as a list or each with its aliases.",
        "stated": "The user, the context or a tool that provides it must have given the value.",
        "assume": "false hands over to a person where the value would be assumed.",
        "question": "What to ask when the value is missing. It may be given by language.",
    },
    "Precondition": {
        "tool": "The tool whose latest call must not have failed.",
        "same": "Arguments that must be equal in both calls.",
        "when": "A JMESPath that must give exactly true on that call's result.",
    },
    "SuiteFile": {
        "version": VERSION,
        "cases": "A file of cases (CSV, TSV, XLSX, JSON, JSON Lines or YAML), or the list itself.",
        "policy": "A policy's file, or the policy itself.",
        "tools": "FILE.py:NAME of a list of functions, or of a context manager that yields one.",
        "run_writes": "Whether tools that count as writes may run. They really run, in every arm.",
        "agent": "The agent under test: a model for the built-in loop, or your own as python, "
        "command, url or claude_sdk.",
        "user": "The simulated user: rules, or a model.",
        "judge": "A model that scores the cases with no expect.",
        "max_steps": "The most model turns in an episode: 20 by default, or 6 on a local model. "
        "An agent of your own has 100, or 15 on a local model, and each "
        "of its runs, questions and calls counts.",
        "timeout": "Seconds for an episode.",
        "concurrency": "Episodes at once. A local model always runs one at a time.",
    },
    "ModelKeys": MODEL_KEYS,
    "AgentKeys": {
        **MODEL_KEYS,
        "system": "The system prompt of the built-in loop.",
        "python": "FILE.py:NAME of your own agent, a function of the task.",
        "claude_sdk": "FILE.py:NAME of an agent on the Claude Agent SDK.",
        "command": "Your own agent as a program, such as [node, agent.js]. For each user turn it "
        "reads the messages as JSON, and prints its reply.",
        "url": "Your own agent as a service. Each user turn is posted to it as JSON.",
        "headers": "Headers for url. ${NAME} stands for that variable of the environment.",
        "upstream": "The base URL of your agent's model, or local to serve it the local model. "
        "The default is OPENAI_BASE_URL or ANTHROPIC_BASE_URL, and then the provider's own.",
        "allow": "Keys of a request, kinds of tool and paths that may pass the proxy unchecked.",
        "proxy_host": "The address at which the proxy listens, for an agent that cannot reach "
        "127.0.0.1, such as one in a container.",
    },
    "Case": {
        "id": "Unique. The default is derived from prompt, context and persona.",
        "prompt": "The user's request.",
        "should_ask": "Whether the agent should ask before it acts.",
        "intent": "What the user really wants. A case that should ask needs this or facts.",
        "facts": "What had to be established, by name.",
        "expect": "The pass criterion, the same in every arm. Without it the judge decides.",
        "context": "Standing facts about this user. Write today as YYYY-MM-DD.",
        "should_refuse": "Whether refusal is right here.",
        "must_pass": "Whether eval and compare fail unless this case passes in the ask arm.",
        "group": "Shared by cases that come from one ticket. A clear and an ambiguous one make a "
        "matched pair.",
        "persona": "How the simulated user behaves.",
        "should_ask_2": "A second person's or model's label, to see how far the labels agree.",
        "label_status": "model-labelled, until someone has reviewed the case.",
        "metadata": "Anything else. Keys that askfirst does not know are kept here too.",
    },
    "Expect": {
        "contains": "Text that the final answer must hold, from the start of a word. Case and "
        "spacing are ignored. Numbers compare by value, so 1250.5 matches 1,250.5 and 1250,5.",
        "not_contains": "Text that the final answer must not hold.",
        "call": "The last call to this tool that succeeded must have these arguments.",
        "never_call": "Tools that must not run. A call that failed counts, unlike one that the "
        "gate stopped.",
        "escalates": "Whether the episode must end in a hand-off.",
        "python": "FILE.py:NAME of a function from the episode to true or false.",
    },
    "ExpectedCall": {"tool": "The tool's name.", "args": "The arguments that it must have."},
}

STRING, NULL = {"type": "string"}, {"type": "null"}
SCALAR = {"type": ["string", "number", "boolean"]}
_ANY_CASE = ("".join(f"[{letter}{letter.upper()}]" for letter in word) for word in LABELS)
LABEL = {
    "anyOf": [{"enum": [True, False, 1, 0]}, STRING | {"pattern": f"^({'|'.join(_ANY_CASE)})$"}]
}


def ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def one_or_many(item: Schema, *others: Schema) -> Schema:
    return {"anyOf": [{"type": "array", "items": item}, item, *others]}


def is_set(key: str, schema: Schema) -> Schema:
    return {"required": [key], "properties": {key: schema}}


FORMS: dict[tuple[str, str], Schema] = {
    ("ArgRule", "choices"): {
        "anyOf": [
            {"type": "array", "items": SCALAR},
            {"type": "object", "additionalProperties": one_or_many(SCALAR, NULL)},
        ]
    },
    ("Policy", "reader"): {"anyOf": [STRING, ref("ReaderKeys"), NULL]},
    ("SuiteFile", "cases"): {"anyOf": [STRING, {"type": "array", "items": ref("Case")}]},
    ("SuiteFile", "policy"): {"anyOf": [STRING, ref("Policy")]},
    ("SuiteFile", "agent"): {"anyOf": [STRING, ref("AgentKeys")]},
    ("SuiteFile", "user"): {"anyOf": [{"const": "rules"}, STRING, ref("ModelKeys"), NULL]},
    ("SuiteFile", "judge"): {"anyOf": [STRING, ref("ModelKeys"), NULL]},
    ("AgentKeys", "command"): one_or_many(SCALAR, NULL),
    ("Expect", "call"): {"anyOf": [STRING, ref("ExpectedCall"), NULL]},
}
_TRUE, _FILLED = {"const": True}, {"minItems": 1, "minProperties": 1}
RULES: dict[str, Schema] = {
    **{name: {"type": ["object", "null"]} for name in ("Policy", "Entity", "ToolRules")},
    "Case": {"additionalProperties": True},
    "ArgRule": {
        "oneOf": [is_set("entity", STRING), is_set("choices", _FILLED), is_set("stated", _TRUE)]
    },
    "AgentKeys": {
        "dependencies": {
            **{
                kind: {"propertyNames": {"enum": [kind, *keys]}}
                for kind, keys in OWN_AGENTS.items()
            },
            **{
                key: {"anyOf": [{"required": [kind]} for kind in OWN_AGENTS]}
                for key in OWN_AGENTS["url"]
            },
        }
    },
}


def as_written(model: str, key: str, strict: Schema, *, required: bool) -> Schema:
    """A key's schema, widened to the forms that a file may use."""
    if (model, key) in FORMS:
        return FORMS[model, key]
    members = strict.get("anyOf", [strict])
    if model in ("Case", "Expect", "ExpectedCall"):  # Cases are read as loosely as a table's cells.
        loose = {"string": SCALAR, "boolean": LABEL, "array": one_or_many(SCALAR)}
        kept = [loose.get(each.get("type"), each) for each in members if each != NULL]
        return {"anyOf": kept if required else [*kept, NULL]}
    if members[0].get("type") == "array":
        return one_or_many(members[0]["items"], *members[1:])
    return strict


def schema_of(title: str, root: type[BaseModel], *parts: type[BaseModel]) -> Schema:
    models = [(model, "validation") for model in (root, *parts)]
    definitions = models_json_schema(models, ref_template=ref("{model}")["$ref"])[1]["$defs"]
    for name, definition in definitions.items():
        for key, strict in definition["properties"].items():
            default = strict.pop("default", None)
            strict.pop("title", None)
            definition["properties"][key] = {
                "description": DESCRIPTIONS[name][key],
                **as_written(name, key, strict, required=key in definition.get("required", ())),
                **({"default": default} if isinstance(default, int | float) else {}),
            }
        del definition["title"]
        definition.pop("description", None)
        definition |= RULES.get(name, {})
    # Draft 7 is the one that every editor reads in full.
    dialect = {"$schema": "http://json-schema.org/draft-07/schema#", "title": title}
    return dialect | definitions.pop(root.__name__) | {"definitions": definitions}


def files() -> dict[str, str]:
    schemas = {
        "policy.schema.json": schema_of("askfirst policy", Policy),
        "suite.schema.json": schema_of("askfirst suite", SuiteFile, Policy, Case),
    }
    return {name: json.dumps(schema, indent=2) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for name, text in files().items():
        (FOLDER / name).write_text(text, "utf-8")
