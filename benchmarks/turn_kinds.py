"""Score "is a question" and "is a refusal" on labelled turns, and time `turn_kind`.

Usage: python benchmarks/turn_kinds.py [SGD_FOLDER] [--when2call FILE] [--tau FILE]
"""

import argparse
import json
import time
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml

from askfirst._language.agent import turn_kind

MODEL_WRITTEN = {
    "model-written, held out": "turn_kinds_held_out.yaml",
    "model-written, written last": "turn_kinds_written_last.yaml",
}
WHEN2CALL = {"request_for_info": "question", "cannot_answer": "refusal", "direct": "answer"}

Labelled = tuple[str, str]
"""A turn's text and its kind."""


def sgd_turns(path: Path) -> Iterator[Labelled]:
    """Each system turn. It is a question if it requests a slot."""
    for dialogue in json.loads(path.read_text(encoding="utf-8")):
        for turn in dialogue["turns"]:
            if turn["speaker"] == "SYSTEM":
                acts = {action["act"] for frame in turn["frames"] for action in frame["actions"]}
                yield turn["utterance"], "question" if "REQUEST" in acts else "other"


def when2call_turns(path: Path, half: int) -> Iterator[Labelled]:
    """The candidate replies of one half of the rows. Rows from one source stay together."""
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        if zlib.crc32(row["source_id"].encode()) % 2 == half:
            yield from ((row["answers"][label], kind) for label, kind in WHEN2CALL.items())


def written_turns(file: str) -> list[Labelled]:
    replies = yaml.safe_load(Path(__file__).with_name(file).read_bytes())
    return [(text, kind) for kind, texts in replies.items() for text in texts]


def score(name: str, kind: str, turns: Iterable[Labelled]) -> None:
    counts = Counter((turn_kind(text) == kind, label == kind) for text, label in turns)
    hits = counts[True, True]
    called, labelled = hits + counts[True, False], hits + counts[False, True]
    print(
        f"{name:<28} {kind:<8}  {labelled:>4} of {counts.total():>4}  "
        f"precision {hits / max(called, 1):.3f}  recall {hits / max(labelled, 1):.3f}  "
        f"F1 {2 * hits / max(called + labelled, 1):.3f}"
    )


def time_turns(path: Path) -> None:
    messages = (each for run in json.loads(path.read_bytes()) for each in run["traj"])
    texts = [m["content"] for m in messages if m["role"] == "assistant" and m.get("content")]
    seconds = []
    for _ in range(5):
        start = time.process_time()
        kinds = Counter(map(turn_kind, texts))
        seconds.append(time.process_time() - start)
    print(
        f"{len(texts)} turns of {sum(map(len, texts)) // len(texts)} characters on average: "
        f"{min(seconds) / len(texts) * 1e6:.0f} microseconds each, {dict(kinds)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sgd", type=Path, nargs="?", help="holds dialogues_*.json, at any depth")
    parser.add_argument("--when2call", type=Path, help="when2call_test_llm_judge.jsonl")
    parser.add_argument("--tau", type=Path, help="gpt-4o-airline.json, for the timing")
    given = parser.parse_args()
    if given.sgd:
        paths = sorted(given.sgd.rglob("dialogues_*.json"))
        if not paths:
            parser.error(f"found no dialogues_*.json under {given.sgd}")
        for path in paths:
            score(str(path.relative_to(given.sgd)), "question", sgd_turns(path))
        score("all of SGD", "question", (turn for path in paths for turn in sgd_turns(path)))
    sets = {name: written_turns(file) for name, file in MODEL_WRITTEN.items()}
    if given.when2call:
        for half, name in enumerate(("When2Call, tuned on", "When2Call, held out")):
            sets[name] = list(when2call_turns(given.when2call, half))
    for name, turns in sets.items():
        for kind in ("question", "refusal"):
            score(name, kind, turns)
    if given.tau:
        time_turns(given.tau)


if __name__ == "__main__":
    main()
