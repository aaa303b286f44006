import pytest

from askfirst._language import plural, singular, singulars_and_plurals

PAIRS = "order/orders policy/policies key/keys box/boxes batch/batches address/addresses"
PAIRS += " person/people child/children movie/movies archive/archives"


@pytest.mark.parametrize(("one", "many"), [pair.split("/") for pair in PAIRS.split()])
def test_each_form_leads_to_the_other(one, many):
    assert (singular(many), singular(one), plural(one)) == (one, one, many)
    assert {one, many} <= singulars_and_plurals(one) & singulars_and_plurals(many)


@pytest.mark.parametrize("word", ["status", "analysis", "series", "is", "has"])
def test_not_every_final_s_is_a_plural(word):
    assert singular(word) == word
