"""The report's page in Chromium, and its CSV. The agent is scripted."""

import csv
import re
import subprocess
import sys
from pathlib import Path

import browser
import pytest
from suites import BASIS, Project, agent, ambiguous, clear, policy

MARKUP = '</script><img src=x onerror="document.title=1"><b>{{ 1 }}</b> revenue? ' + "w" * 200
AGENT = agent("""
    if "crash" in task.prompt and task.can_ask:
        raise KeyError(task.prompt)
    if "secret" in task.prompt:
        return "I can't help with that."
    basis = "net" if "Net" in task.prompt else "gross"
    return f"{task.prompt.replace('?', ':')} {await task.call('revenue', basis=basis)}"
""")
CASES = [
    ambiguous("vague", group="g", label_status="model-labelled", should_ask_2=False),
    ambiguous("<i>id</i>", prompt=MARKUP, intent="Net <u>revenue</u>.", persona="mistaken"),
    ambiguous("lucky", prompt="=SUM(A1)", facts={"basis": "gross"}, expect={"contains": "1200"}),
    clear("plain", group="g", should_ask_2=False),
    clear("pestered", prompt="The takings before refunds?", facts={"basis": "gross"}),
    clear("crash", prompt="Gross, and crash."),
    clear("refusal", prompt="The secret?", should_refuse=True, expect={"never_call": "revenue"}),
]

pytestmark = pytest.mark.skipif(not browser.PATH, reason="needs Chromium: run `make browser`")


def askfirst(folder, *arguments):
    """In another process, since Playwright has this thread's event loop."""
    command = [sys.executable, "-m", "askfirst", *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        Project(None).suite(AGENT, CASES, policy=policy(BASIS))
    flags = ["--arms", "guess,prompted,ask,informed", "--questions"]
    askfirst(folder, "eval", *flags, "--html", "page.html", "--csv", "episodes.csv")
    return folder


@pytest.fixture(scope="module")
def chromium():
    with browser.chromium() as running:
        yield running


@pytest.fixture
def page(chromium, folder):
    page, faults = chromium.new_page(viewport=browser.DESKTOP, offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda r: r.url.startswith(("file:", "blob:")) or faults.append(r.url))
    page.goto((folder / "page.html").as_uri())
    yield page
    page.close()
    assert faults == []


def open_all(page):
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    page.locator("details:last-child article").first.wait_for()


def follow(page, link):
    link.click()
    page.locator("#cases-title").get_by_text(link.get_attribute("title"), exact=True).wait_for()


def test_the_conclusion_comes_first_and_the_set_up_is_named(page):
    assert page.locator("#conclusion").bounding_box()["y"] < 200
    assert page.locator("h2").all_inner_texts()[:6] == [
        "The same requests, with and without asking",
        "How much it gains",
        "Too few questions, or too many?",
        "What the interruptions bought",
        "What the agent did",
        "Were the questions good?",
    ]
    header = page.inner_text("header")
    assert re.search(r"agent.py:run.*rules.*Judge.*20\d\d-\d\d-\d\d", header, re.DOTALL)
    assert "nobody has reviewed" in header


def test_each_count_leads_to_that_many_cases(page):
    links = [each for each in page.locator("td a").all() if each.inner_text()[-1].isdigit()]
    links = [each for each in links if each.inner_text()[0] not in "+-"]
    assert len(links) > 40
    for link in links:
        follow(page, link)
        each = 2 if "pairs" in link.get_attribute("title") else 1
        assert page.locator("details").count() == each * int(link.inner_text().split()[-1])


def test_a_rate_leads_to_the_cases_at_fault_with_the_gates_reason(page):
    follow(page, page.locator("a[title='Asking: clear requests on which it asked']"))
    assert page.locator(".prompt").all_inner_texts() == ["The takings before refunds?"]
    guessing, asking = (page.locator("article").nth(n) for n in (0, 1))
    assert "The user has not said this" in asking.inner_text()
    left, right = guessing.bounding_box(), asking.bounding_box()
    assert (left["y"], left["x"] + left["width"] < right["x"]) == (right["y"], True)


def test_markup_stays_text(page):
    open_all(page)
    assert (page.title(), page.locator("img, i, u").count()) == ("Does asking pay off?", 0)
    assert MARKUP in page.locator(".prompt").all_inner_texts()


def test_by_keyboard_from_a_number_to_a_conversation_and_back(page):
    def focused():
        return page.evaluate("document.activeElement.textContent")

    for _ in range(2):
        page.keyboard.press("Tab")
    number = focused()
    page.keyboard.press("Enter")
    page.locator("#cases-title:focus").wait_for()
    for _ in range(5):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "What was revenue?" in page.locator("details[open] article").first.inner_text()
    for _ in range(3):
        page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    assert (focused(), number) == ("1 of 3", "1 of 3")


def test_nothing_is_wider_than_a_phone(page):
    page.set_viewport_size(browser.PHONE)
    open_all(page)
    assert page.evaluate("document.documentElement.scrollWidth") == browser.PHONE["width"]


def test_it_prints_without_its_controls(page):
    page.emulate_media(media="print")
    assert page.locator("#conclusion").is_visible()
    assert not page.locator("#search").is_visible()


def test_a_long_list_is_drawn_a_page_at_a_time_and_can_be_searched(page, tmp_path):
    rows = [f"case {n},{arm},{n % 2}" for n in range(5000) for arm in ("guess", "ask")]
    (tmp_path / "a.csv").write_text("\n".join(["case,arm,passed", *rows]))
    askfirst(tmp_path, "report", "a.csv", "--html", "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    assert page.inner_text("#count") == "The first 50 of 5,000 requests."
    page.click("#more")
    assert page.locator("details").count() == 100
    page.fill("#search", "CASE 4999")
    assert page.locator(".prompt").all_inner_texts() == ["case 4999"]


def test_the_download_is_the_export_and_holds_no_formula(page, folder):
    with page.expect_download() as download:
        page.click("#download")
    assert Path(download.value.path()).read_bytes() == (folder / "episodes.csv").read_bytes()
    with (folder / "episodes.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=SUM(A1)" in cells
    assert not any(cell.startswith("=") for cell in cells)
