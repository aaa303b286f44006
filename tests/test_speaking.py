"""An evaluation, an audit and a session come out the same in every language."""

import logs
import pytest
from suites import agent, ambiguous, policy

from askfirst import Call, Policy
from askfirst._sentences import LANGUAGES, voice
from askfirst._session import HostedSession, Setup
from askfirst.adapters import ask_in_terminal

POLES = ("yes", "no")
CHOICES = {"choices": ["gross", "net"]}
NAMES = {"basis": "Grundlage", "gross": "Brutto", "net": "Netto"}
GUESSES = agent("return f\"Revenue was {await task.call('revenue', basis='gross')}.\"")
REWORDED = {"which_choice": "Bitte wählen: {name}", "assumptions": "Angenommen wurde:"}


def scored(report):
    return [
        (each.passed, each.behaviour, each.fault, [(q.reply, q.on_target) for q in each.questions])
        for each in report.episodes
    ]


@pytest.mark.parametrize("rounds", [2, 0])
def test_an_evaluation_scores_alike(project, rounds):
    def run(**keys):
        cases = [ambiguous(each, persona=each) for each in ("precise", "mistaken", "contradictory")]
        rules = policy(CHOICES, max_rounds=rounds, **keys)
        return project.evaluate(GUESSES, cases, arms="ask", policy=rules)

    english = run()
    for language, sentences in [("zh", {}), ("de", REWORDED)]:
        own = run(language=language, names={language: NAMES}, sentences={language: sentences})
        assert scored(own) == scored(english)
        options = [each.options for each in own.episodes[0].questions]
        assert options == [["Brutto", "Netto"]] * bool(rounds)
    assert english.episodes[0].behaviour == ("asked" if rounds else "stated_assumption")


def test_an_audit_knows_the_gates_questions_with_no_word_of_their_language(project):
    def conversation(language, reply):
        own = voice(language, {}, {})
        shown = own.say("confirm_call", action="process refund", values="A-11")
        confirm = own.say("with_options", question=shown, options=own.either(map(own.say, POLES)))
        identify = own.say("identify", noun=own.name("customer"), name=own.name("email"))
        messages = logs.NAMESAKES + logs.agent(identify) + logs.user("sam@example.com, A-11")
        messages += logs.ran("get_customer", logs.ONE_SAM, email="sam@example.com")
        messages += logs.ran("list_orders", logs.LAMPS, customer_id="C-1") + logs.checked()
        messages += logs.agent(confirm) + logs.user(own.say(reply)) + logs.refund()
        return logs.line(messages, id=f"{language} {reply}")

    log = "".join(conversation(language, reply) for language in LANGUAGES for reply in POLES)
    audited = {
        each.pop("id"): each for each in logs.audit(project, log, "--json").json["transcripts"]
    }
    found = {
        id: (logs.where(each["findings"]), each["turns"], each["rounds"])
        for id, each in audited.items()
    }
    assert (found["en yes"][0], found["en no"][0]) == ([], [("not_requested", 13)])
    assert found == {id: found[f"en {id.split()[1]}"] for id in found}


EXPORT = Call("export", {"layout": "wide"}, id="1")
LAYOUTS = {"tools": {"export": {"args": {"layout": {"choices": ["wide", "tall"]}}}}}


def session(language, ask=None):
    opened = HostedSession(Setup("test", Policy.load(LAYOUTS), {"language": language}, ask))
    opened.user("...")
    return opened


def test_a_round_as_one_message_and_the_handoff_are_in_the_language():
    (german := session("de")).response("", [EXPORT])
    german.hold(can_pause=False)
    assert german.last_words(dict) == "Was möchten Sie bei „layout“ wählen? (wide oder tall)"
    (french := session("fr")).hand_over("Stuck.")
    assert french.last_words(dict) == LANGUAGES["fr"]["handed_over"]


def test_the_terminals_own_words_are_in_the_language_of_the_round(monkeypatch):
    menus = []

    class Menu:
        def __init__(self, text, choices, **keys):
            menus.append([each.title for each in choices])

        def unsafe_ask(self):
            return 0

    monkeypatch.setattr("questionary.select", Menu)
    for stream in ("stdin", "stdout"):
        monkeypatch.setattr(f"sys.{stream}.isatty", lambda: True)
    spanish = session("es", ask_in_terminal)
    questions = (turn := spanish.model_turn("", [EXPORT])).questions
    spanish.put_blocking(turn)
    ask_in_terminal(questions)
    assert menus == [["wide", "tall", "Otra cosa"], ["wide", "tall", "Something else"]]
