import pytest
from hypothesis import given
from hypothesis import strategies as st

from askfirst._language import normalise, split_sentences
from askfirst._language.text.tokens import tokenise

SENTENCES = [
    ["Dr. Okafor has a slot at 9.30.", "Shall I book it?"],
    ["Send notes.txt to a.b@example.com, e.g. tonight.", "Thanks!"],
    ['She wrote "not today."', "Move it."],
    ["wait...", "no!", "make it 2.", "don't add more"],
    ["**Is that right?!**", "Tell me."],
    ["\u597d\u7684\u3002", "\u786e\u8ba4\u5417\uff1f"],
]


@pytest.mark.parametrize("sentences", SENTENCES)
@pytest.mark.parametrize("between", [" ", "\n"])
def test_text_and_tokens_are_cut_at_the_same_places(sentences, between):
    text = between.join(sentences)
    assert split_sentences(text) == sentences
    wanted = [n for n, each in enumerate(sentences) for _ in tokenise(normalise(each))]
    assert [token.sentence for token in tokenise(normalise(text))] == wanted


def test_an_end_needs_no_space_after_it():
    assert split_sentences("wait...no!ok?Done.Next") == ["wait...", "no!", "ok?", "Done.", "Next"]


@given(st.text(' \n.!?"*aB1\u3002'))
def test_nothing_but_space_is_lost(text):
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
