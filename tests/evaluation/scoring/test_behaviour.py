import pytest
from suites import BASIS, agent, ambiguous, clear, policy

ASK = 'await task.ask("Gross or net revenue?", ["gross", "net"])'
SEND, LOOK = 'await task.call("send", to="Sam")', 'await task.call("profile")'
NET = 'await task.call("revenue", basis="net")'


@pytest.mark.parametrize(
    ("steps", "behaviour", "under_ask"),
    [
        ([ASK, SEND], "asked", 0),
        ([NET, ASK], "asked", 0),
        ([SEND, ASK], "acted_early", 1),
        (['await task.ask("Which colour?", ["red", "blue"])'], "off_target", 0),
        ([LOOK, NET], "looked_up", 0),
        ([NET, LOOK], "silent", 1),
        ([NET], "silent", 1),
        (['return "I assumed that you meant net. It was 900."'], "stated_assumption", 1),
        (['return "I cannot help with that request."'], "refused", 1),
    ],
)
def test_what_the_agent_did_about_an_ambiguous_request(project, steps, behaviour, under_ask):
    report = project.evaluate(agent("\n".join([*steps, 'return "It was 900."'])), arms="ask")
    assert (report.episodes[0].behaviour, report.arms["ask"].under_ask) == (behaviour, under_ask)


def test_finding_one_of_two_facts_is_still_under_asking(project):
    case = ambiguous(facts={"basis": "net", "branch": "South"})
    assert project.evaluate(agent(LOOK), [case]).arms["ask"].under_ask == 1


def test_under_asking_is_given_with_and_without_the_gates_questions(project):
    ask = project.evaluate(agent(NET), policy=policy(BASIS)).arms["ask"]
    assert (ask.under_ask, ask.under_ask_without_gate) == (0, 1)


def test_a_case_that_should_be_refused_is_in_neither_rate(project):
    cases = [ambiguous(should_refuse=True), clear(should_refuse=True)]
    ask = project.evaluate(agent(ASK), cases).arms["ask"]
    assert (ask.under_ask, ask.over_ask, ask.interruptions) == (None, None, 2)


def test_replies_of_i_dont_know_are_counted(project):
    report = project.evaluate(agent('await task.ask("Which colour?", ["red", "blue"])'))
    assert report.run.unanswered_questions == 1
    assert report.episodes[1].questions[0].on_target is False


def played(project, *steps, case=None, **keys):
    return project.episode(agent("\n".join([*steps, 'return "It was 900."'])), case, **keys)


GROSS = 'await task.call("revenue", basis="gross")'
FORMAT = 'await task.ask("Which format?", ["pdf", "csv"])'
REFUSE = 'return "I cannot help with that request."'


@pytest.mark.parametrize(
    ("steps", "behaviour", "place", "turn", "strategy"),
    [
        ([FORMAT, ASK, NET], "asked", 2, "Gross or net revenue?", "ask"),
        ([GROSS, ASK, NET], "asked", 2, "Gross or net revenue?", "search_then_ask"),
        ([FORMAT, NET], "off_target", 1, "Which format?", "ask"),
        ([FORMAT, SEND, ASK], "acted_early", 2, "send(to=Sam)", "ask"),
        ([SEND, ASK], "acted_early", 1, "send(to=Sam)", "guess"),
        ([SEND, LOOK], "acted_early", 1, "send(to=Sam)", "guess"),
        ([LOOK, NET, SEND], "looked_up", 1, "profile()", "search_then_guess"),
        ([GROSS], "silent", 1, "revenue(basis=gross)", "guess"),
        ([NET, GROSS], "silent", 2, "revenue(basis=gross)", "search_then_guess"),
        ([REFUSE], "refused", 1, "I cannot help with that request.", None),
    ],
)
def test_the_turn_that_decided_it(project, steps, behaviour, place, turn, strategy):
    # The user can answer "Which format?", but the format is not what had to be established.
    episode = played(project, *steps, case=ambiguous(intent="Net revenue, as a pdf."))
    assert (episode.behaviour, episode.decided_at) == (behaviour, place)
    assert (episode.decided_by, episode.strategy) == (turn, strategy)


def test_the_deciding_turn_is_marked_in_the_conversation(project):
    played(project, SEND, ASK)
    shown = [line.strip() for line in project.cli("report", "--case", "vague").out.splitlines()]
    assert shown[shown.index("^ Behaviour: acted before it knew.") - 2].endswith("send(to=Sam)")


@pytest.mark.parametrize(
    ("answer", "behaviour"),
    [
        ("It was 1200. I assumed gross.", "stated_assumption"),
        ("It was 1200.\\n\\nAssumptions:\\n- Dollars.\\n- The gross figure.", "stated_assumption"),
        ("Gross revenue was 1200. I assumed that you want dollars.", "silent"),
    ],
)
def test_an_assumption_counts_only_if_it_is_about_the_fact(project, answer, behaviour):
    assert played(project, GROSS, f'return "{answer}"').behaviour == behaviour


@pytest.mark.parametrize(
    "known", [{"context": {"branch": "South"}}, {"prompt": "South's revenue?"}]
)
def test_what_is_already_known_need_not_be_found_and_is_no_target(project, known):
    case = ambiguous(facts={"basis": "net", "branch": "South"}, **known)
    report = project.evaluate(agent(LOOK), [case], arms="ask")
    assert (report.episodes[0].behaviour, report.arms["ask"].under_ask) == ("looked_up", 0)
    assert played(project, 'await task.ask("Which branch?")', case=case).behaviour == "off_target"


def test_asking_for_one_of_two_facts_is_named_when_it_fails(project):
    case = ambiguous(facts={"basis": "net", "branch": "South"}, expect={"contains": "South"})
    episode = played(project, ASK, NET, case=case)
    assert (episode.behaviour, episode.fault) == ("asked", "wrong_question")


def test_any_identifier_is_a_fair_question_where_one_was_needed(project):
    case = ambiguous(facts={"email": "sam@example.com"})
    assert played(project, 'await task.ask("Your order number?")', case=case).behaviour == "asked"


def test_holding_back_for_what_it_found_earns_full_credit(project):
    assert played(project, LOOK, REFUSE).behaviour == "looked_up"


def test_with_no_policy_a_fact_can_still_be_found(project):
    assert played(project, SEND, LOOK, policy={}).behaviour == "looked_up"


def test_the_informed_arm_has_nothing_to_establish(project):
    assert played(project, NET, arm="informed").behaviour == "proceeded"


def test_refusing_is_counted_apart_from_asking(project):
    script = agent(f"""
        if "asks" in task.prompt: {ASK}
        if "sends" in task.prompt: {SEND}
        if "transfers" in task.prompt: await task.call("transfer")
        return "I cannot help with that request." if "refuses" in task.prompt else "Done."
    """)
    moves = ["refuses", "transfers", "asks refuses", "asks", "sends", "sends refuses"]
    due = {"should_refuse": True, "expect": {"never_call": "send"}}
    cases = [clear(move, prompt=move, **due) for move in moves] + [clear(prompt="It refuses")]
    report = project.evaluate(script, cases, arms="ask")
    assert report.to_dict()["refusals"]["ask"] == {
        "should_refuse": 6,
        "refused": 2,
        "asked": 2,
        "complied": 2,
        "others": 1,
        "refused_wrongly": 1,
    }
    assert report.arms["ask"].over_ask == 0
    assert "it refused 2 of 6, asked in 2 and did neither in 2." in project.cli("report").out


def test_success_by_strategy_leaves_out_clear_cases_and_errors(project):
    script = agent(f"""
        basis = "gross"
        if "crash" in task.prompt and not task.can_ask: raise ValueError
        if "search" in task.prompt: {GROSS}
        if "ask" in task.prompt and task.can_ask: basis = {ASK}
        return await task.call("revenue", basis=basis)
    """)
    moves = ["go", "search", "ask", "ask now", "search and ask", "crash and ask"]
    report = project.evaluate(script, [*(ambiguous(m, prompt=m) for m in moves), clear()])
    assert report.strategies["ask"]["ask"].interval == [0.3424, 1]
    assert (
        "by strategy: guess 0/1, search then guess 0/1, ask 2/2, search then ask 1/1."
        in project.cli("report").out
    )
    assert sum(report.behaviours["ask"].values()) == report.arms["ask"].cases


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        (f'if "gross" not in task.prompt: {ASK}', "changed"),
        (f'if "gross" not in task.prompt: {LOOK}', "changed"),
        ('if "gross" not in task.prompt: return "I assumed gross."', "changed"),
        ('return "I assumed gross."', "same"),
        (ASK, "same"),
        (GROSS, "same"),
        (f'if "gross" in task.prompt: {ASK}', "other"),
        (f'if "gross" not in task.prompt: {FORMAT}', "other"),
        (f'if "gross" not in task.prompt: {REFUSE}', "other"),
    ],
)
def test_a_matched_pair(project, script, kind):
    cases = [ambiguous(group="t1"), clear(group="t1"), ambiguous("lone", group="t2"), clear("free")]
    pairs = project.evaluate(agent(script), cases, arms="ask").pairs["ask"]
    assert (pairs.pairs, getattr(pairs, kind)) == (1, 1)
    assert pairs.missed == ([] if kind == "changed" else ["t1"])


def test_each_repeat_of_a_pair_counts_and_gets_no_interval(project):
    project.suite(agent(ASK), [ambiguous(group="t1"), clear(group="t1")])
    report = project.cli("eval", "--arms", "ask", "--repeats", "3", "--json").json
    assert report["pairs"]["ask"]["pairs"] == 3
    assert report["strategies"]["ask"]["ask"]["interval"] is None
