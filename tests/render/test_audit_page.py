"""The audit's page in Chromium, and what a reader's marks become. The logs are made up."""

import json
import re

import browser
import pytest
from browser import askfirst, downloaded
from logs import agent, line, ran, user

from askfirst import Policy

POLICY = """
entities:
  person: {ask_for: [email], private: [email]}
  device: {ask_for: [model], match_on: [model]}
tools:
  find_person: {effect: read, finds: {entity: person, id: id}}
  list_devices: {effect: read, finds: {entity: device, id: id}}
  get_status: {effect: read}
  wipe_device: {args: {device: {entity: device}}}
  delete_account: {args: {person: {entity: person}}}
  reset_password: {args: {system: {choices: [okta, vpn, mail]}}}
  refund: {args: {amount: {stated: true}}}
"""
MARKUP = '\x1b[2J</script><img src=x onerror="document.title=1">{{ 1 }} =1+1 \U0001f600'
LONG_ID = 12345678901234567891
SAMS = [{"id": f"P-{n}", "name": "Sam Patel", "email": f"sam{n}@example.com"} for n in (1, 2)]
DEVICES = [
    {"id": "D-1", "model": "ThinkPad", "colour": "silver"},
    {"id": "D-2", "model": "ThinkPad", "colour": "black"},
]
NAMESAKES = user("Sam Patel here, close my account.") + ran("find_person", SAMS, name="Sam Patel")
WIPE = ran("wipe_device", "Wiped.", device="D-1")


def reset(words, system="okta"):
    return user(words) + ran("reset_password", "Done.", system=system, ticket=LONG_ID)


def waiting(steps):
    return [each for n in range(steps) for each in ran("get_status", f"Busy {n}.")]


LOG = "".join(
    [
        line(reset("URGENT: my SSO password has expired."), "sso-1"),
        line(reset("Locked out of SSO on my MacBook."), "sso-2"),
        line(reset("URGENT, reset my password."), "guessed", context={"site": "Zürich \U0001f600"}),
        line(
            user("Hi!")
            + agent("Hello.")
            + user("Wipe the silver one.")
            + ran("list_devices", DEVICES)
            + waiting(40)
            + WIPE
            + waiting(40)
            + ran("wipe_device", "Wiped.", device="D-1", force=True),
            "long",
        ),
        line(NAMESAKES + agent("I have sam2@example.com on file."), "leak"),
        line(user(MARKUP) + ran("refund", MARKUP + "w" * 3000, amount=7), MARKUP),
        *(
            line(user("Refund me.") + ran("refund", "Done.", amount=n + 9), f"r{n}")
            for n in range(119)
        ),
        *(
            line(NAMESAKES + ran("delete_account", "Done.", person="P-1"), f"d{n}")
            for n in range(5)
        ),
    ]
)

pytestmark = pytest.mark.skipif(not browser.PATH, reason="needs Chromium: run `make browser`")


def write_page(folder, log):
    (folder / "policy.yaml").write_text(POLICY)
    (folder / "log.jsonl").write_text(log)
    askfirst(folder, "audit", "log.jsonl", "--policy", "policy.yaml", "--html", "page.html")
    return folder / "page.html"


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return write_page(tmp_path_factory.mktemp("audit"), LOG)


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as running:
        yield running


@pytest.fixture
def page(chromium, file):
    with browser.visiting(chromium, file) as page:
        yield page


def mark(page, words, button):
    page.fill("#search", words)
    page.get_by_role("button", name=button, exact=True).click()


def checked(folder, *flags):
    """The mistakes and the writes of each kind that `askfirst check` finds in marks.json."""
    *rates, _ = json.loads(askfirst(folder, "check", "marks.json", "--json", *flags))[
        "rules"
    ].items()
    return {name: (each["mistakes"], each["writes"]) for name, each in rates if each["writes"]}


def test_each_number_opens_that_many_findings_and_the_tools_add_up(page):
    followed = page.evaluate("""() => [...document.querySelectorAll("td a")].map(link => {
        link.click();
        return [link.textContent, document.getElementById("count").textContent];
    })""")
    assert len(followed) > 8
    assert all(count.startswith(f"{number} finding") for number, count in followed)
    *parts, total = map(int, page.locator("#by-tool a").all_inner_texts())
    assert (sum(parts), total) == (130, 130)
    assert "A finding can be wrong" in page.inner_text("header")


def test_rows_show_the_tool_and_the_record_and_filters_combine(page):
    assert "The worst come first" in page.inner_text("#cases")
    row = page.inner_text("summary")
    assert re.match(r"delete_account\(person=P-1\)\s+User: Sam Patel here, close", row)
    page.select_option("#tool", "wipe_device")
    assert "User: Wipe the silver one." in page.inner_text("summary")
    page.select_option("#rule", "unresolved_target")
    page.select_option("#tool", "delete_account")
    assert page.locator(".prompt").all_inner_texts() == ["delete_account(person=P-1)"] * 5
    page.select_option("#rule", "unstated_choice")
    assert page.inner_text("#count") == "0 findings in 0 conversations."
    page.go_back()
    assert page.locator("details").count() == 5


@pytest.mark.parametrize(
    ("words", "found"),
    [("D-2", 1), ("reset_password", 3), ("expired sso", 1), ('"sso expired"', 0), ("zurich", 1)],
)
def test_search(page, words, found):
    page.fill("#search", words)
    assert page.locator("details").count() == found


def test_the_request_and_the_cited_messages_are_shown_and_the_rest_on_request(page):
    page.select_option("#tool", "wipe_device")
    shown = page.inner_text("article")
    assert "Wipe the silver one." in shown
    assert "Busy 20." not in shown
    assert page.locator("li.finding, li.cited").count() == 2
    page.get_by_role("button", name="Show the whole conversation").click()
    assert page.locator("article li").count() == 86


def test_an_address_leads_to_its_finding_on_a_phone_and_on_a_later_page(page, tmp_path):
    page.click("#more")
    page.locator("summary").nth(90).click()
    page.wait_for_url("**open=*")
    address, heading = page.url.partition("#")[2], page.inner_text("details[open] .prompt")
    page.reload()
    browser.wait_until_in_view(page, "details[open]")
    page.get_by_role("button", name="Not real").click()

    later = write_page(tmp_path, line(reset("Reset it."), "new") + LOG)
    page.set_viewport_size(browser.PHONE)
    page.goto(f"{later.as_uri()}#{address}")
    browser.wait_until_in_view(page, "details[open] .card")
    assert page.inner_text("details[open] .prompt") == heading
    assert "Marked not real" in page.inner_text("details[open] summary")


def test_markup_stays_text_and_nothing_is_wider_than_a_phone(page):
    page.set_viewport_size(browser.PHONE)
    mark(page, "sso-1", "Not real")
    mark(page, "onerror", "A real mistake")
    assert MARKUP[4:] in page.inner_text("article")
    assert (page.title(), page.locator("img").count()) == ("Where did the agent guess?", 0)
    assert browser.overflow(page) == []


def test_a_finding_can_be_marked_by_keyboard(page):
    for key in ("Tab", "Enter", *"leak"):
        page.keyboard.press(key)
    page.locator("summary").focus()
    for key in ("Tab", "Tab", "Space"):
        page.keyboard.press(key)
    assert "1 real and 0 not real" in page.inner_text("#marked")
    assert page.is_disabled("#get-conversations")
    assert "leaves out 1 mark" in page.inner_text("#downloads")


def test_marks_become_conversations_and_a_policy_that_passes_them(page, tmp_path):
    for words in ("sso-1", "sso-2", "silver"):
        mark(page, words, "Not real")
    mark(page, "zurich", "A real mistake")
    assert [each.split(" From")[0] for each in page.locator("#changes p").all_inner_texts()] == [
        'Add "SSO" as an alias of okta, for the system of reset_password.',
        "Let the user name a device by its colour.",
    ]
    (tmp_path / "policy.yaml").write_bytes(downloaded(page, "#get-policy"))
    policy = Policy.load(tmp_path / "policy.yaml")
    choices = policy.tools["reset_password"].args["system"].choices
    assert choices == {"okta": ("SSO",), "vpn": (), "mail": ()}

    (tmp_path / "marks.json").write_bytes(downloaded(page, "#get-conversations"))
    real, *_ = json.loads((tmp_path / "marks.json").read_bytes())["cases"]
    assert real["wrong"] == [
        {"tool": "reset_password", "args": {"system": "okta", "ticket": LONG_ID}}
    ]

    assert checked(tmp_path) == {"right_stopped": (3, 3), "open_allowed": (0, 1)}
    changed = checked(tmp_path, "--policy", "policy.yaml")
    assert changed == {"right_stopped": (0, 3), "open_allowed": (0, 1)}

    page.locator("#changes a").first.click()
    assert page.locator("details").count() == 2


def test_an_earlier_unmarked_finding_does_not_hide_a_marked_one_from_check(page, tmp_path):
    refunds = ran("refund", "Done.", amount=7) * 2
    log = line(user("Refund me.") + refunds + reset("And my SSO password."), "both")
    page.goto(write_page(tmp_path, log).as_uri())
    page.select_option("#tool", "reset_password")
    page.get_by_role("button", name="Not real").click()
    (tmp_path / "marks.json").write_bytes(downloaded(page, "#get-conversations"))
    (tmp_path / "policy.yaml").write_bytes(downloaded(page, "#get-policy"))
    assert checked(tmp_path, "--policy", "policy.yaml") == {"right_stopped": (0, 1)}


def test_a_decision_log_gives_each_tools_share_and_does_not_look_clean(page, tmp_path):
    call = {"subject": "call", "tool": "refund", "enforced": False}
    asked = call | {"kind": "ask", "rule": "unstated_choice", "fact": "amount"}
    log = "".join(f"{json.dumps(each)}\n" for each in [asked, *[call | {"kind": "allow"}] * 3])
    page.set_viewport_size(browser.PHONE)
    page.goto(write_page(tmp_path, log).as_uri())
    assert page.locator("#decisions td").all_inner_texts() == [
        "4",
        "1 (25%)",
        "1 ask: unstated_choice (amount)",
    ]
    assert (page.locator(".conclusion.keep").count(), browser.overflow(page)) == (0, [])


def test_the_reader_picks_among_words_and_a_records_name_is_not_one(page, tmp_path):
    devices = ran("list_devices", [DEVICES[0], {"id": "D-3", "model": "Air", "colour": "gold"}])
    asked = user("my webmail password broke on the ThinkPad") + devices
    log = line(asked + reset("", "mail")[1:]) + line(user("Wipe the silver one.") + devices + WIPE)
    page.goto(write_page(tmp_path, log).as_uri())
    mark(page, "webmail", "Not real")
    assert page.locator("#changes button").all_inner_texts() == ["webmail", "broke"]
    assert page.is_disabled("#get-policy")
    page.locator("#changes button").first.click()
    mark(page, "wipe_device", "Not real")
    (tmp_path / "marks.json").write_bytes(downloaded(page, "#get-conversations"))
    (tmp_path / "policy.yaml").write_bytes(downloaded(page, "#get-policy"))
    assert checked(tmp_path, "--policy", "policy.yaml") == {"right_stopped": (0, 2)}


def test_an_alias_may_be_two_words(page, tmp_path):
    page.goto(write_page(tmp_path, line(reset("my remote access password", "vpn"))).as_uri())
    mark(page, "remote", "Not real")
    page.get_by_role("button", name="remote access").click()
    assert 'Add "remote access" as an alias of vpn' in page.inner_text("#changes")


def test_a_change_that_would_let_a_real_mistake_through_is_not_suggested(page):
    mark(page, "r100", "Not real")
    assert "Let the agent choose the amount of refund" in page.inner_text("#changes")
    assert "It may also let through 119 unmarked findings" in page.inner_text("#changes")
    mark(page, "r101", "A real mistake")
    assert not page.is_visible("#suggested")


def test_real_findings_become_cases_that_run(page, tmp_path):
    for words in ("onerror", "leak", "zurich"):
        mark(page, words, "A real mistake")
    page.get_by_label("The right system").fill("vpn")
    (tmp_path / "cases.yaml").write_bytes(downloaded(page, "#get-cases"))
    (tmp_path / "agent.py").write_text(
        "def reset_password(system: str): return 'Done.'\n"
        "async def run(task):\n"
        "    system = await task.ask('Which one?', ['okta', 'vpn']) if task.can_ask else 'okta'\n"
        "    await task.call('reset_password', system=system)\n"
        "    return task.context.get('site', '')\n"
        "TOOLS = [reset_password]\n"
    )
    suite = {"cases": "cases.yaml", "agent": {"python": "agent.py:run"}, "tools": "agent.py:TOOLS"}
    (tmp_path / "askfirst.yaml").write_text(json.dumps(suite | {"run_writes": True}))
    episodes = json.loads(askfirst(tmp_path, "eval", "--json"))["episodes"]
    scored = {e["arm"]: (e["passed"], e["answer"]) for e in episodes if e["passed"] is not None}
    assert scored == {"guess": (False, "Zürich \U0001f600"), "ask": (True, "Zürich \U0001f600")}
    assert any(each["prompt"].endswith(MARKUP[4:]) for each in episodes)
    assert len(episodes) == 6
