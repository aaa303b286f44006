"""Both distributions, installed and used outside the checkout. `make installs` runs these."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[2]
UV = shutil.which("uv", path=ROOT / ".uv" / "bin") or "uv"
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
LOOP = """
from askfirst.adapters.anthropic import Conversation

policy = {"tools": {"refund": {"args": {"method": {"choices": ["card", "voucher"]}}}}}
guess = {"type": "tool_use", "id": "t", "name": "refund", "input": {"method": "card"}}

def calls(ask):
    chat = Conversation(policy, ask=ask)
    chat.hear("Refund me.")
    return [call.args for call in chat.tool_use({"content": [guess]})]
"""
ASKS = f"{LOOP}\nprint(calls(lambda questions: {{questions[0].fact: 'voucher'}}))"
DEFERS = f"{LOOP}\nimport askfirst\nbox = askfirst.Inbox()\nprint(calls(box), len(box.waiting()))"


class Environment:
    def __init__(self, folder, *install):
        self.folder = folder
        subprocess.run([UV, "venv", "-q", "--python", sys.executable, folder / "env"], check=True)
        self.install(*install)

    def install(self, *arguments):
        command = [UV, "pip", "install", "-q", "--python", self.folder / "env", *arguments]
        subprocess.run(command, check=True, cwd=self.folder)

    def run(self, program, *arguments):
        command = [self.folder / "env" / "bin" / program, *arguments]
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True)

    def prints(self, *command):
        done = self.run(*command)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def measures(self):
        self.prints("askfirst", "init")
        report = json.loads(self.prints("askfirst", "eval", "--json", "--html", "page.html"))
        return report["gain"]["estimate"] > 0


def test_slim_is_small_and_governs_a_loop(tmp_path):
    slim = Environment(tmp_path, ROOT / "slim")
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    assert len(list(packages.glob("*.dist-info"))) <= 10
    assert sum(file.stat().st_size for file in packages.rglob("*")) <= 20e6
    assert slim.prints("python", "-c", ASKS) == "[{'method': 'voucher'}]"
    assert slim.prints("askfirst", "--version") == f"askfirst {VERSION}"


def test_slim_on_the_lowest_versions(tmp_path):
    lowest = ["--resolution", "lowest-direct", "-r", ROOT / "slim" / "pyproject.toml"]
    slim = Environment(tmp_path, *lowest, "--extra", "inbox", ROOT / "slim")
    assert slim.prints("python", "-c", DEFERS) == "[] 1"


def test_what_slim_lacks_gives_the_command_that_mends_it(tmp_path):
    slim = Environment(tmp_path, ROOT / "slim")
    for extra, *command in [
        ("all", "askfirst", "eval"),
        ("all", "python", "-c", "from askfirst import evaluate"),
        ("inbox", "python", "-c", DEFERS),
        ("proxy", "askfirst", "proxy"),
    ]:
        done = slim.run(*command)
        assert done.returncode
        assert done.stderr.endswith(f"Run: pip install 'askfirst-slim[{extra}]'\n")
    slim.install(f"{ROOT / 'slim'}[inbox]")
    assert slim.prints("python", "-c", DEFERS) == "[] 1"
    slim.install(f"{ROOT / 'slim'}[proxy]")
    assert "--upstream" in slim.prints("askfirst", "proxy", "--help")
    slim.install(f"{ROOT / 'slim'}[all]")
    assert slim.measures()


def test_the_full_distribution_needs_no_extra(tmp_path):
    full = Environment(tmp_path, ROOT)
    assert full.prints("askfirst", "--version") == f"askfirst {VERSION}"
    assert full.prints("python", "-c", DEFERS) == "[] 1"
    assert full.measures()


def test_both_hold_the_same_files_when_built_from_their_sdists(tmp_path):
    for project in (ROOT, ROOT / "slim"):
        subprocess.run([UV, "build", "-q", project, "-o", tmp_path], check=True)
    full, slim = (
        {name for name in ZipFile(wheel).namelist() if name.startswith("askfirst/")}
        for wheel in sorted(tmp_path.glob("*.whl"))
    )
    assert full == slim
    assert "askfirst/schemas/policy.schema.json" in slim
