"""What the page holds of logs that are too large to keep."""

import json
import re
from collections import Counter
from pathlib import Path

from logs import CARELESS, NAMESAKES, TWO_LAMPS, agent, audit, line, ran, refund

from askfirst._audit import kept


def on_page(project, log):
    assert audit(project, log, "--html", "page.html").status == 0
    text = Path("page.html").read_text("utf-8")
    return text, json.loads(re.search('application/json">(.*?)</script>', text)[1])


def test_a_common_finding_gives_way_to_a_rare_one(project, monkeypatch):
    monkeypatch.setattr(kept, "MOST_FINDINGS", 10)
    common = "".join(line(CARELESS, f"c{n}") for n in range(30))
    rare = "".join(line(NAMESAKES + agent("I have spatel@example.org."), f"r{n}") for n in range(3))
    text, data = on_page(project, common + rare + common)
    assert Counter(each["tool"] for each in data["findings"]) == {"process_refund": 7, "": 3}
    assert len({each["id"] for each in data["findings"]}) == len(data["conversations"]) == 10
    assert "holds 10 of the 63 findings" in text


def test_the_text_that_is_kept_is_bounded(project, monkeypatch):
    monkeypatch.setattr(kept, "_MOST_OF_ONE", 50_000)
    monkeypatch.setattr(kept, "_MOST_CHARACTERS", 120_000)
    huge = TWO_LAMPS + ran("check_access", "x" * 5000) * 60 + refund()
    _, data = on_page(project, "".join(line(huge, f"h{n}") for n in range(5)))
    assert [each["whole"] for each in data["conversations"]] == [False, False]
    for finding in data["findings"]:
        steps = data["conversations"][finding["conversation"]]["steps"]
        assert steps[0]["kind"] == "user"
        assert steps[finding["at"]]["text"].startswith("process_refund(")
