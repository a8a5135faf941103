import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpdial.dialogue.acts import NULL, Act, parse_act
from gpdial.ontology.columns.words import normalise


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("hello()", Act("hello")),
        (
            "inform(food=Thai , area = 'north')",
            Act("inform", (("food", "thai"), ("area", "north"))),
        ),
        (
            'inform(addr="1, high st",phone)',
            Act("inform", (("addr", "1, high st"), ("phone", None))),
        ),
        ('inform(="dontcare")', Act("inform", (("", "dontcare"),))),
        (
            'inform(name=none,name!="a (b)",)',
            Act("inform", (("name", "none"),), (("name", "a (b)"),)),
        ),
        ("just words", NULL),
    ],
)
def test_parsing(text, act):
    assert parse_act(text) == act


def test_order_does_not_matter():
    assert parse_act("inform(a=1,b=2)").same_as(parse_act("inform(b=2,a=1)"))
    assert not parse_act("inform(a=1,b=2)").same_as(parse_act("inform(a=2,b=1)"))


slots, values = st.from_regex(r"[a-z]{1,5}", fullmatch=True), st.text('ab ,="\\()!é').map(normalise)


@given(st.lists(st.tuples(slots, values | st.none())), st.lists(st.tuples(slots, values)))
def test_what_is_written_reads_back(items, excluded):
    act = Act("inform", tuple(items), tuple(excluded))
    assert parse_act(str(act)) == act


@given(st.text('ab ,="\\()!\n'))
def test_any_text_settles_on_an_act(text):
    act = parse_act(f"inform({text})")
    assert act.type == "inform"
    assert parse_act(str(act)) == act
