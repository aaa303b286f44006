"""The commands in docs/guides/run-at-scale.md run, with the tests' own servers in place of HOST."""

import re
import shlex
from pathlib import Path

from services import PASSWORD

PAGE = (Path(__file__).parents[2] / "docs/guides/run-at-scale.md").read_text("utf-8")


def test_the_commands_run(project, cluster, database, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    real = {
        "tcp://HOST:8786": cluster.address,
        "postgresql://USER@HOST/DATABASE": database.replace(f":{PASSWORD}", ""),
    }
    project.cli("init")
    commands = re.findall(r"^askfirst (.+)", PAGE, re.M)
    assert len(commands) == 4
    reports = [
        project.cli(*(real.get(word, word) for word in shlex.split(line, comments=True)), "--json")
        for line in commands
    ]
    assert all(each.json["episodes"] == reports[0].json["episodes"] for each in reports)
