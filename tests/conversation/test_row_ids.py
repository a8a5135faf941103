from gpdial.conversation.references import candidates
from gpdial.conversation.view import View


def test_a_rows_own_name_comes_before_an_id(imported):
    menu = imported("Menu", "Name,Kind\n#2,soup\nStew,main\nPie,main\n", name_column="Name")
    assert [candidates(menu, View(), ("name", x)) for x in ("#2", "#3", "#9")] == [0b001, 0b100, 0]
