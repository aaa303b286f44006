"""The gate speaks the user's language, and takes their yes or no in it."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import askfirst
from askfirst import Call, Gate, InputError, Policy, Question
from askfirst._gate import Languages
from askfirst._sentences import ENGLISH, LANGUAGES, PLAIN, voice, yes_and_no

FOREIGN = [each for each in LANGUAGES if each != "en"]
POLICY = {
    "entities": {
        "customer": {"ask_for": ["email", "phone"], "private": ["email"]},
        "booking": {"match_on": ["name", "date"]},
        "invoice": {"confirm": True},
    },
    "tools": {
        "list_bookings": {"effect": "read", "finds": {"entity": "booking", "id": "id"}},
        "close_account": {"args": {"customer_id": {"entity": "customer"}}},
        "cancel_booking": {"args": {"booking_id": {"entity": "booking"}}},
        "pay_invoice": {"args": {"invoice_id": {"entity": "invoice"}}},
        "rent": {"args": {"bike": {"choices": ["cargo", "racer"]}}},
        "insure": {"args": {"covered": {"choices": [True, False]}}},
        "size": {"args": {"frame": {"choices": [48, 52, 56, 60, 64]}}},
        "engrave": {"args": {"surname": {"stated": True}}},
    },
}
BOOKINGS = [{"id": "B-17", "name": "Tandem"}, {"id": "B-42", "name": "Trailer"}]
MANY = [{"id": f"B-{number}", "name": "Tandem"} for number in range(15, 25)]
CANCEL = Call("cancel_booking", {"booking_id": "B-17"})
CLOSE = Call("close_account", {"customer_id": "C-1"})
PAY = Call("pay_invoice", {"invoice_id": "N-5"})
RENT, INSURE = Call("rent", {"bike": "cargo"}), Call("insure", {"covered": True})
ENGRAVE = Call("engrave", {"surname": "Vale"})
CALLS = [CANCEL, CLOSE, PAY, RENT, INSURE, ENGRAVE, Call("size", {"frame": 52})]


def shop(spoken, said="...", bookings=BOOKINGS, **keys):
    gate = Gate(Policy.load(POLICY | keys), context={"language": spoken})
    gate.hear(said)
    gate.observe(Call("list_bookings", {}), bookings)
    return gate


def decide(gate, call):
    return gate.review([call])[0]


def asked(gate, call):
    return decide(gate, call).questions[0]


def confirming(spoken, said="B-17", **keys):
    """A gate that has put the cancellation to the user, and its question."""
    gate = shop(spoken, said, **keys)
    gate.say("Shall I cancel B-17?")
    gate.hear("hmpf")
    question = asked(gate, CANCEL)
    assert question.fact == "confirm"
    return gate, question


def after(spoken, reply, **keys):
    gate, _ = confirming(spoken, **keys)
    gate.hear(reply)
    return decide(gate, CANCEL).kind


@pytest.mark.parametrize("language", FOREIGN)
def test_a_language_has_every_key_and_placeholder(language):
    def holes(sentences):
        return {key: sorted(re.findall(r"\{.*?\}", text)) for key, text in sentences.items()}

    own = voice(language, {}, {})
    assert holes(LANGUAGES[language]) == holes(ENGLISH)
    assert all(LANGUAGES[language].values())
    assert own.common_names.keys() == voice("es", {}, {}).common_names.keys()
    assert len({*own.common_names.values()}) == len(own.common_names)
    assert yes_and_no(own) is None


def test_every_key_is_used_and_every_key_in_use_is_there():
    package = Path(askfirst.__file__).parent
    files = (each for each in package.rglob("*.py") if each.parent.name != "_sentences")
    source = "".join(each.read_text("utf-8") for each in files)
    said = {*re.findall(r'voice\.say\(\s*"(\w+)"', source)}
    within = {"either", "separator", "id_of", "yes_words", "no_words"}
    assert said <= ENGLISH.keys()
    assert {key for key in ENGLISH if f'"{key}"' not in source} <= within


def every_question(language):
    found = [asked(shop(language), call) for call in CALLS]
    found += [asked(shop(language, bookings=MANY), CANCEL), confirming(language)[1]]
    return found


def test_english_is_as_it_was():
    assert [(each.text, each.options) for each in every_question("en")] == [
        ("Which booking do you mean?", ["Tandem (B-17)", "Trailer (B-42)"]),
        ("To find the right customer record, could you give me the email?", []),
        ("Do you mean invoice N-5?", ["yes", "no"]),
        ("Which bike do you want?", ["cargo", "racer"]),
        ("Which covered do you want?", ["True", "False"]),
        ("What should the surname be?", []),
        ("What should the frame be? It can be 48, 52, 56, 60 or 64.", []),
        (
            "Which booking do you mean? Please give me the booking ID, or describe it by its "
            "name or date.",
            [],
        ),
        ("Shall I go ahead with this: cancel booking (booking ID: Tandem (B-17))?", ["yes", "no"]),
    ]


@pytest.mark.parametrize("language", FOREIGN)
def test_every_question_is_translated_and_can_be_put_back_into_english(language):
    back = Languages(Policy.load(POLICY)).in_english
    for own, english in zip(every_question(language), every_question("en"), strict=True):
        assert own.text != english.text
        # The values in a call are shown as they were.
        assert back(own).text.lower().split("(")[0] == english.text.lower().split("(")[0]
        poles = {"True": "yes", "False": "no"}
        assert back(own).options == [poles.get(each, each) for each in english.options]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("typed", [False, True])
def test_a_tap_settles_each_kind_of_question(language, typed):
    def reply(gate, question, place):
        gate.answer({question.fact: str(place + 1) if typed else question.options[place]})

    for place, kind in enumerate(["allow", "deny"]):
        gate, question = confirming(language)
        reply(gate, question, place)
        assert decide(gate, CANCEL).kind == kind
        reply(gate := shop(language), asked(gate, PAY), place)
        assert (decide(gate, PAY).kind == "allow") is (kind == "allow")
        reply(gate := shop(language), asked(gate, INSURE), place)
        assert decide(gate, INSURE).call.args == {"covered": kind == "allow"}


@pytest.mark.parametrize(
    ("language", "yeses", "noes", "neither"),
    [
        (
            "es",
            ["SÍ", "si", "¡Sí, por favor!", "vale gracias", "ok", "Yes, go ahead."],
            ["No.", "claro que no", "Mejor no, gracias"],
            ["si llega mañana", "¿sí?", "sí, pero mañana", "y cuánto cuesta", "ya veremos", "sim"],
        ),
        (
            "de",
            ["Ja.", "ja bitte", "Ja, genau"],
            ["Nein", "nein danke", "Nein, ich behalte sie"],
            ["ja nicht", "Ja, aber erst morgen", "danke", "yes, aber nicht heute", "Ja oder nein"],
        ),
        ("fr", ["Oui merci", "D\u2019accord !"], ["Non merci"], ["merci", "y a-t-il des frais"]),
        ("pt", ["Sim", "pode ser"], ["nao", "Não, obrigada"], ["pois sim", "sim no sábado", "ja"]),
        (
            "zh",
            ["好的\uff0c谢谢", "对。"],
            ["不要", "不\uff0c谢谢"],
            ["好不好", "可以吗", "不太好"],
        ),
        (
            "ja",
            ["はい、お願いします。"],
            ["いいえ", "ううん"],
            ["結構です", "ええと", "はい\uff1f"],
        ),
        ("en", ["yes"], ["no"], ["SIM", "ja", "vale", "好"]),
    ],
)
def test_only_a_yes_that_is_wholly_understood_is_one(language, yeses, noes, neither):
    for replies, kind in [(yeses, "allow"), (noes, "deny"), (neither, "ask")]:
        assert {each: after(language, each) for each in replies} == dict.fromkeys(replies, kind)
    for reply in noes + neither:
        for call in (PAY, INSURE):
            asked(gate := shop(language), call)
            gate.hear(reply)
            assert decide(gate, call).call != call, reply


@given(st.sampled_from(FOREIGN), st.data())
def test_a_yes_beside_an_unknown_word_runs_nothing(language, data):
    yeses = st.sampled_from([*voice(language, {}, {}).words("yes_words"), "yes", "ok", "y"])
    others = st.sampled_from(["aber", "mañana", "storniere", "nicht", "明天", "あとで", "cancel"])
    words = [*data.draw(st.lists(yeses, max_size=2)), *data.draw(st.lists(others, min_size=1))]
    reply = data.draw(st.sampled_from([" ", ", ", ". "])).join(data.draw(st.permutations(words)))
    assert after(language, reply, said="Storniere B-17") != "allow"


@pytest.mark.parametrize(
    ("reply", "kind"), [("Ja, bitte", "allow"), ("Nein", "ask"), ("Storniere das nicht", "ask")]
)
@pytest.mark.parametrize("by_tool", [False, True])
def test_the_reply_to_the_agents_own_question_counts_too(reply, kind, by_tool):
    gate, text = shop("de", "Storniere B-17"), "Soll ich die Buchung B-17 stornieren?"
    question = {"question": text, "options": ["Ja", "Nein"]}
    gate.review([Call("ask_user", {"questions": [question]})]) if by_tool else gate.say(text)
    gate.hear(reply)
    assert decide(gate, CANCEL).kind == kind


@pytest.mark.parametrize(
    ("language", "question", "reply", "kind"),
    [
        ("es", "¿La anulo?", "déjame pensarlo", "ask"),
        ("es", "¿La anulo?", "sí", "allow"),
        ("es", "¿Cuál es su correo?", "ana@example.com", "allow"),
        ("es", "¿Cuál es su teléfono?", "es el 600 123 456", "allow"),
        ("ja", "キャンセルしてもよろしいですか。", "いいえ", "ask"),
    ],
)
def test_any_question_of_the_agents_may_ask_for_a_go_ahead(language, question, reply, kind):
    gate = shop(language, "B-17")
    gate.say(question)
    gate.hear(reply)
    assert decide(gate, CANCEL).kind == kind


def test_who_said_no_can_ask_anew():
    gate, _ = confirming("de")
    gate.hear("nein")
    gate.say("Die Buchung bleibt bestehen.")
    gate.hear("Ich habe es mir anders überlegt, bitte doch stornieren")
    gate.hear(asked(gate, CANCEL).options[0])
    assert decide(gate, CANCEL).kind == "allow"


def test_a_value_that_looks_like_a_yes_stays_a_value():
    asked(gate := shop("es"), ENGRAVE)
    gate.hear("Vale")
    assert decide(gate, ENGRAVE).kind == "allow"
    tools = {"port": {"args": {"carrier": {"choices": ["Claro", "Movistar"]}}}}
    asked(gate := shop("es", tools=tools), port := Call("port", {"carrier": "Movistar"}))
    gate.hear("claro")
    assert decide(gate, port).call.args == {"carrier": "Claro"}


@pytest.mark.parametrize(
    ("tag", "language"),
    [
        *[(each, "pt") for each in ("pt-BR", "pt_BR", "PT", "pt_BR.UTF-8", "Português")],
        *[("zh-Hans", "zh"), ("de-DE,de;q=0.9", "de"), ("Spanish (Mexico)", "es"), ("jpn", "ja")],
        *[(each, "en") for each in ("ko", "en-GB", "python", "", None, 7, ["es"])],
    ],
)
def test_a_language_may_be_written_as_people_do(tag, language):
    assert asked(shop(tag), PAY) == asked(shop(language), PAY)


def test_the_context_outranks_the_policy():
    assert asked(shop(None, language="FR"), PAY).options == ["oui", "non"]
    assert asked(shop("de", language="fr"), PAY).options == ["ja", "nein"]


def test_a_policy_adds_a_language_and_rewords_a_region():
    own = {"yes": "sì", "yes_words": "certo, va bene", "confirm_record": "Intende {record}?"}
    sentences = {"it": own, "pt_PT": {"confirm_record": "É a {noun} {record}?"}}
    assert asked(shop("it-IT", sentences=sentences), PAY).text == "Intende N-5?"
    assert asked(shop("it", sentences=sentences), RENT).text == "Which bike do you want?"
    assert after("it", "Va bene!", sentences=sentences) == "allow"
    assert asked(shop("pt-PT", sentences=sentences), PAY).text == "É a fatura N-5?"
    assert asked(shop("pt-BR", sentences=sentences), PAY) == asked(shop("pt"), PAY)


@pytest.mark.parametrize(
    ("reply", "kind"), [("👍", "allow"), ("Keep it", "deny"), ("yes", "allow")]
)
def test_english_can_be_reworded_too(reply, kind):
    assert after(None, reply, sentences={"en": {"yes": "👍", "no": "Keep it"}}) == kind


def test_a_choice_is_shown_by_its_name_and_runs_as_its_value():
    gate = shop("de", names={"de": {"bike": "Fahrrad", "cargo": "Lastenrad", "racer": "Rennrad"}})
    question = asked(gate, RENT)
    assert ("Fahrrad" in question.text, question.options) == (True, ["Lastenrad", "Rennrad"])
    gate.hear("Rennrad")
    assert decide(gate, RENT).call.args == {"bike": "racer"}


def test_an_entity_has_a_question_of_its_own():
    entities = POLICY["entities"] | {
        "customer": POLICY["entities"]["customer"] | {"question": "Your email, please?"},
        "booking": {"match_on": ["name"], "question": {"en": "Which trip?", "ES": "¿Qué viaje?"}},
    }
    for bookings in (BOOKINGS, MANY):
        for spoken, text in [("en", "Which trip?"), ("es-MX", "¿Qué viaje?")]:
            assert asked(shop(spoken, bookings=bookings, entities=entities), CANCEL).text == text
    assert asked(shop("de", entities=entities), CANCEL) == asked(shop("de"), CANCEL)
    gate = shop("en", entities=entities)
    assert asked(gate, CLOSE).text == "Your email, please?"
    gate.hear("I don't have it")
    assert "phone" in asked(gate, CLOSE).text


def test_assumptions_are_stated_in_the_language():
    gate = shop("es", max_rounds=0, names={"es": {"bike": "bici", "cargo": "de carga"}})
    decide(gate, Call("ask_user", {"questions": [{"question": "¿Color {name}?"}]}))
    gate.observe(decide(gate, RENT).call, "ok")
    assert gate.say("Hecho.").text == (
        "Hecho.\n\nSuposiciones:\n- Decidido sin preguntar: ¿Color {name}?\n- bici: de carga"
    )


def test_a_saved_gate_keeps_its_language_and_the_users_own_words():
    policy, (gate, question) = Policy.load(POLICY), confirming("ja")
    gate = Gate.restore(policy, gate.save())
    gate.hear(question.options[0])
    saved = gate.save()
    assert json.loads(saved)["state"]["said"][-1]["text"] == "はい"
    gate = Gate.restore(policy, saved)
    assert decide(gate, CANCEL).kind == "allow"
    assert asked(gate, PAY).options == ["はい", "いいえ"]


def test_braces_in_a_record_stay_text():
    call = Call("pay_invoice", {"invoice_id": "{noun}{0.__class__}"})
    assert "{noun}{0.__class__}" in asked(shop("es"), call).text


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ("sentences: {es: {which_choise: x}}", "Did you mean 'which_choice'"),
        ("sentences: {es: {which_choice: '{nombre}'}}", "has no {nombre}. It takes {name}"),
        ("sentences: {es: {which_choice: '{name.__class__}'}}", "has no {name.__class__}"),
        ("sentences: {es: {which_choice: '{name'}}", "a brace"),
        ("sentences: {es: {confirm_call: '¿{action}?'}}", "Add {values}"),
        ("sentences: {es: {handed_over: ' '}}", "is empty"),
        ("sentences: {de: {no: Ja}}", "'ja' would mean both yes and no"),
        ("sentences: {Klingon: {}}", "'Klingon' is no language"),
        ("language: Klingon", "'Klingon' is no language"),
        ("entities: {trip: {question: [a]}}", "one for each language"),
        ("entities: {trip: {question: {Klingon: a}}}", "'Klingon' is no language"),
    ],
)
def test_a_slip_is_reported_as_the_policy_loads(tmp_path, keys, error):
    (path := tmp_path / "policy.yaml").write_text(f"max_rounds: 1\n{keys}\n", "utf-8")
    with pytest.raises(InputError, match=f"line 2: .*{re.escape(error)}"):
        Policy.load(path)


@pytest.mark.parametrize("language", FOREIGN)
def test_a_question_is_known_again_beside_its_options(language):
    own, back = voice(language, {}, {}), Languages(Policy()).in_english
    question = confirming(language)[1]
    line = own.say("with_options", question=question.text, options=own.either(question.options))
    english = PLAIN.say("with_options", question=back(question).text, options="yes or no")
    assert back(Question(fact="prose", text=f"Hola.\n{line}")).text == f"Hola.\n{english}"
