"""The report's page in Chromium, and its CSV. The agent is scripted."""

import csv
import re

import browser
import pytest
from browser import askfirst, downloaded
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
    with browser.visiting(chromium, folder / "page.html") as page:
        yield page


def open_all(page):
    page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
    page.locator("details:last-child article").first.wait_for()


def follow(page, link):
    link.click()
    page.locator("#cases-title").get_by_text(link.get_attribute("title"), exact=True).wait_for()


def test_the_conclusion_comes_first_and_the_set_up_is_named(page):
    assert page.locator("#conclusion").bounding_box()["y"] < 200
    assert page.locator("h2").all_inner_texts()[:6] == [
        "The same cases, with and without asking",
        "How much it gains",
        "Too few questions, or too many?",
        "What the interruptions bought",
        "What the agent did",
        "Were the questions good?",
    ]
    header = page.inner_text("header")
    assert re.search(r"agent.py:run.*rules.*Judge.*20\d\d-\d\d-\d\d", header, re.DOTALL)
    assert "nobody has reviewed" in header


def test_each_number_opens_a_list_that_states_it(page):
    followed = page.evaluate("""() => [...document.querySelectorAll("td a")].map(link => {
        link.click();
        const rows = document.querySelectorAll("details").length;
        return [link.textContent, document.getElementById("count").textContent, rows, link.hash];
    })""")
    counts = [each for each in followed if re.fullmatch(r"\d+( of \d+)?", each[0])]
    assert len(counts) > 40
    assert len({hash for *_, hash in followed}) == len(followed)
    for number, count, rows, hash in counts:
        stated, numbers = re.findall(r"\d+", count), number.split(" of ")["pairs" in hash :]
        assert (stated[: len(numbers)], int(stated[-1])) == (numbers, rows)


def test_a_rate_leads_to_the_cases_at_fault_with_the_gates_reason(page):
    follow(page, page.locator("a[title='Asking: clear cases on which it asked']"))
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
    def press(key, times=1):
        for _ in range(times):
            page.keyboard.press(key)
        return page.evaluate("document.activeElement.textContent")

    assert press("Tab", 3) == "1 of 3"
    assert press("Enter") == "Guessing: ambiguous cases"
    press("Tab", 5)
    press("Enter")
    assert "What was revenue?" in page.locator("details[open] article").first.inner_text()
    press("Shift+Tab")
    assert press("Enter") == "1 of 3"


def test_the_first_tab_skips_to_the_search(page):
    page.keyboard.press("Tab")
    browser.wait_until_in_view(page, "#skip")
    page.keyboard.press("Enter")
    page.keyboard.type("takings")
    assert page.locator(".prompt").all_inner_texts() == ["The takings before refunds?"]


@pytest.mark.parametrize(
    ("words", "found"),
    [("refunds takings", 1), ("crash gross", 1), ("nowhere gross", 0), ("basis 1200 SUM", 1)],
)
def test_a_search_takes_words_in_any_order_from_the_whole_conversation(page, words, found):
    page.fill("#search", words)
    assert page.locator("details").count() == found


def test_reload_and_back_return_to_the_same_place(page):
    follow(page, page.locator("a[title='Asking: all cases']"))
    page.fill("#search", "revenue")
    page.locator("summary").nth(1).click()
    page.wait_for_url("**open=*")

    def place():
        opened = page.locator("details[open] .prompt").all_inner_texts()
        return page.inner_text("#cases-title"), page.input_value("#search"), opened

    before = place()
    assert "list=asking-all-cases" in page.url
    page.reload()
    assert place() == before == ("Asking: all cases", "revenue", [MARKUP])
    browser.wait_until_in_view(page, "details[open]")
    page.click("#all")
    assert place() == ("All cases", "", [])
    page.go_back()
    assert place() == before


@pytest.mark.parametrize("address", ["cases-1", "list=constructor", "open=gone"])
def test_an_address_that_leads_nowhere_says_so(page, address):
    assert not page.is_visible("#gone")
    page.goto(f"{page.url}#{address}")
    assert (page.is_visible("#gone"), page.locator("details").count()) == (True, len(CASES))


def test_repeats_are_runs_of_cases_in_plain_words(page, tmp_path):
    rows = [
        f"c{n},{arm},{repeat},{n > 2 or arm == 'ask':d},{n < 4:d},{n < 3 and arm == 'ask':d}"
        for n in range(8)
        for arm in ("guess", "ask")
        for repeat in (0, 1)
    ]
    header = "case,arm,repeat,passed,should_ask,interruptions"
    unscored = ["x,guess,0,,1,0", "x,ask,0,,1,0"]
    (tmp_path / "a.csv").write_text("\n".join([header, *rows, *unscored]))
    askfirst(tmp_path, "report", "a.csv", "--html", "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    assert page.inner_text("#conclusion").endswith(
        "6 interruptions in 16 runs of 8 cases. It would take more cases to be sure."
    )
    assert "expect" in page.locator("header code").all_inner_texts()
    assert not re.search("`|-100 to|request|episode|repeat", page.inner_text("main"))
    assert "No difference" in page.inner_text(".gains tr:has-text('clear cases')")
    page.locator("tr:has-text('where guessing failed') a").first.click()
    assert page.inner_text("#count") == "6 runs of 3 cases."


def test_nothing_is_wider_than_a_phone(page):
    page.set_viewport_size(browser.PHONE)
    open_all(page)
    assert browser.overflow(page) == []


def test_it_prints_without_its_controls(page):
    page.emulate_media(media="print")
    assert page.locator("#conclusion").is_visible()
    assert not page.locator("#search").is_visible()


def test_a_long_list_is_drawn_a_page_at_a_time_and_can_be_searched(page, tmp_path):
    rows = [f"case {n},{arm},{n % 2}" for n in range(5000) for arm in ("guess", "ask")]
    (tmp_path / "a.csv").write_text("\n".join(["case,arm,passed", *rows]))
    askfirst(tmp_path, "report", "a.csv", "--html", "a.html")
    page.goto((tmp_path / "a.html").as_uri())
    assert page.inner_text("#count") == "10,000 runs of 5,000 cases. Showing 1 to 50."
    page.click("#more")
    assert page.locator("details").count() == 100
    page.fill("#search", "CASE 4999")
    assert page.locator(".prompt").all_inner_texts() == ["case 4999"]
    page.goto((tmp_path / "a.html").as_uri() + "#open=case+4000")
    browser.wait_until_in_view(page, "details[open]")
    assert page.locator("details").count() == 50


def test_the_download_is_the_export_and_holds_no_formula(page, folder):
    assert downloaded(page, "#download") == (folder / "episodes.csv").read_bytes()
    with (folder / "episodes.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=SUM(A1)" in cells
    assert not any(cell.startswith("=") for cell in cells)


def test_the_download_holds_what_is_listed(page):
    follow(page, page.locator("a[title='Asking: all cases']"))
    page.fill("#search", "SUM")
    assert page.inner_text("#download") == "Download 1 run as CSV"
    [row] = csv.DictReader(downloaded(page, "#download").decode("utf-8-sig").splitlines(True))
    assert (row["case"], row["arm"], row["prompt"]) == ("lucky", "ask", "'=SUM(A1)")
