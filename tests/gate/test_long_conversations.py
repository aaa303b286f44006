"""What a gate keeps of a long conversation, and what it does with too much at once."""

from askfirst import Call, Gate, Policy

POLICY = Policy.load(
    {
        "entities": {
            "member": {"ask_for": "email", "private": "email"},
            "loan": {"ask_for": "loan_id", "match_on": ["title"]},
        },
        "tools": {
            "find": {"effect": "read", "finds": {"entity": "member", "id": "id"}},
            "get_loan": {"effect": "read", "finds": {"entity": "loan", "id": "id"}},
            "renew": {
                "args": {
                    "member": {"entity": "member"},
                    "loan": {"entity": "loan"},
                    "notice": {"choices": ["letter", "text"]},
                }
            },
        },
    }
)


def renew(number, notice="text"):
    return Call("renew", {"member": "M-1", "loan": f"L-{number}", "notice": notice})


def verdict(gate, call):
    [decision] = Gate.restore(POLICY, gate.save()).review([call])
    return f"{decision.kind} {decision.rule}".removesuffix(" None")


def request(gate, number):
    gate.hear(f"Please renew L-{number}.")
    gate.observe(Call("get_loan", {"id": f"L-{number}"}), {"id": f"L-{number}", "title": "Emma"})


def after(requests, *opening):
    gate = Gate(POLICY)
    gate.hear("Hello.")
    gate.say("Hello.")
    gate.hear("I am ann@example.com.")
    gate.observe(Call("find", {"email": "ann@example.com"}), [{"id": "M-1"}])
    for text in ("Notices by letter.", "Notices by text from now on.", *opening):
        gate.say("Noted.")
        gate.hear(text)
    gate.say("Noted.")
    for number in range(100, 100 + requests):
        request(gate, number)
        assert gate.review([renew(number)])[0].kind == "allow"
        gate.observe(renew(number), "ok")
        gate.say("Renewed.")
    return gate


def test_old_requests_go_while_the_identity_the_choices_and_the_writes_stay():
    gate = after(80)
    assert "Please renew L-101." not in gate.save()
    assert verdict(gate, renew(101)) == "deny repeated_write"
    request(gate, 900)
    assert verdict(gate, renew(900)) == "allow"
    assert verdict(gate, renew(900, "letter")) == "deny contradicts_user"


def test_a_no_is_never_forgotten():
    assert "Never renew L-900." in after(60, "Never renew L-900.").save()


def test_a_message_past_the_limit_is_not_read_and_holds_the_write():
    gate = after(0)
    request(gate, 100)
    gate.hear("Go ahead. " * 200_001)
    assert len(gate.save()) < 10_000
    [decision] = gate.review([renew(100)])
    assert (decision.rule, "too long" in decision.evidence) == ("unconfirmed_write", True)
    gate.answer("yes")
    assert verdict(gate, renew(100)) == "allow"


def test_a_result_past_the_limit_is_withheld():
    shown = Gate(POLICY).observe(Call("find"), [{"id": "M-1", "email": "a@b.example"}] * 200_001)
    assert "more than 200,000 records" in str(shown)
    assert "a@b" not in str(shown)


def test_the_model_sees_one_page_of_many_namesakes():
    members = [{"id": f"M-{n}", "email": f"ann{n}@example.com"} for n in range(10_000)]
    shown = Gate(POLICY).observe(Call("find", {"name": "Ann"}), members)
    assert (shown["match_count"], len(shown["ids"])) == (10_000, 20)
