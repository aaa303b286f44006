"""The page on drafting shows what the commands really do."""

import re
import shlex
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/guides/draft-a-policy.md"


def test_the_commands_write_the_policy_on_the_page(project):
    blocks = re.findall(r"^```(\w+).*?\n(.*?)^```", PAGE.read_text("utf-8"), re.M | re.S)
    project.write("tools.py", dict(blocks)["python"])
    for command in (text for kind, text in blocks if kind == "sh"):
        done = project.cli(*shlex.split(command)[1:])
        assert (done.status, done.err) == (0, "")
    assert Path("policy.yaml").read_text("utf-8").endswith("version: 1\n\n" + dict(blocks)["yaml"])
