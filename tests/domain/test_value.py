from tests.domain.inquiries import order


def test_but_gives_what_pydantics_own_copy_gives_and_leaves_the_original():
    placed = order()
    changed, copied = placed.but(shipping=300), placed.model_copy(update={"shipping": 300})
    assert changed == copied and changed.__getstate__() == copied.__getstate__()
    assert (placed.shipping, "shipping" in placed.model_fields_set) == (0, False)
