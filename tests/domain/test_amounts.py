from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from makegood.domain.money import Money, allocate, to_minor
from makegood.domain.orders import Units
from makegood.domain.policy.settlement import for_goods_received
from tests.domain.inquiries import ask, evidence, held, order, parcel, pending, policy


@pytest.mark.parametrize(("currency", "minor"), [("USD", 1250), ("JPY", 12), ("KWD", 12500), ("HUF", 1250)])
def test_each_currency_has_its_own_minor_unit(currency, minor):
    assert to_minor(Decimal("12.5"), currency) == minor
    assert to_minor(Money(minor, currency).major, currency) == minor


def test_odd_units_go_to_the_largest_remainders():
    assert allocate(100, [1, 1, 1]) == [34, 33, 33]
    assert allocate(10, [14, 0, 86]) == [1, 0, 9]


def test_discount_is_shared_by_line_totals():
    assert ask(order(3000, 1000, discount=400), lines=["B"]).terms.amount == 900


def test_discount_beyond_the_goods_comes_off_the_shipping():
    assert ask(pending(1000, shipping=500, discount=1200), "cancel").terms.amount == 300


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(50, 10**6), min_size=1, max_size=4), st.integers(1, 4), st.floats(0, 0.5), st.floats(0, 1))
def test_units_refunded_one_by_one_give_each_method_exactly_what_it_paid(totals, quantity, discount, gift):
    off = int(sum(totals) * discount)
    bought = order(*totals, quantity=quantity, discount=off, gift_card=int((sum(totals) - off) * gift))
    holdings = []
    for line in bought.lines * quantity:
        holdings.append(held(ask(evidence(bought, holdings=holdings), lines=[{"id": line.id, "quantity": 1}])))
    for payment in bought.payments:
        assert sum(t.amount for h in holdings for t in h.tenders if t.payment_id == payment.id) == payment.amount
    assert ask(evidence(bought, holdings=holdings)).code == "already_handled"


def test_gift_card_is_repaid_first():
    tenders = ask(order(1800, gift_card=500)).terms.tenders
    assert [(tender.method, tender.amount) for tender in tenders] == [("gift_card", 500), ("card", 1300)]


def test_shipping_comes_back_only_with_the_whole_lost_order():
    lost = order(1000, 2000, shipping=495, shipments=[parcel("lost")])
    assert ask(lost, reason="not_received").terms.amount == 3495
    assert ask(lost, reason="not_received", lines=["A"]).terms.amount == 1000
    assert ask(order(1000, shipping=495)).terms.amount == 1000


def test_a_refund_that_the_store_has_recorded_is_not_counted_twice():
    first = held(ask(order(3000, quantity=3), lines=[{"id": "A", "quantity": 1}]), record_keys=("k",))
    recorded = order(3000, quantity=3, line={"refunded_quantity": 1}, changes=[{"key": "k", "type": "refunded"}])
    assert ask(evidence(recorded, holdings=[first])).terms.lines[0].quantity == 2


def test_a_refund_that_the_store_made_itself_uses_up_its_units():
    facts = evidence(order(3000, quantity=3, line={"refunded_quantity": 2}), refunded=2000)
    assert ask(facts).terms.amount == 1000
    assert ask(facts, lines=[{"id": "A", "quantity": 2}]).available == 1


def test_part_of_a_return_is_refunded_less_the_fee_once():
    rules = policy(returns={"fee": {"USD": 4}})
    terms = ask(order(3000, 1000, quantity=2, gift_card=500), "return", "changed_mind", rules=rules).terms
    part = for_goods_received(terms, [Units(id="A", quantity=1)])
    assert (terms.amount, part.amount, [tender.amount for tender in part.tenders]) == (3600, 1100, [500, 600])


def test_fingerprint_follows_the_money_and_not_the_title():
    fingerprint = ask(order(1800)).terms.fingerprint
    assert ask(order(1800, line={"title": "Renamed"})).terms.fingerprint == fingerprint
    assert ask(order(1801)).terms.fingerprint != fingerprint
    assert ask(order(1800, gift_card=1)).terms.fingerprint != fingerprint


def after_goodwill(placed, amount, is_due=True):
    goodwill = ask(placed, override={"by": "Mo", "why": "late", "amount": amount})
    return evidence(placed, holdings=[held(goodwill, is_due=is_due)])


@pytest.mark.parametrize(
    ("placed", "action", "reason"),
    [
        (pending(1000, 800, gift_card=300), "cancel", None),
        (order(1000, 800), "return", "changed_mind"),
        (order(1000, 800), "refund", "damaged"),
    ],
)
def test_after_a_goodwill_amount_the_whole_order_gets_the_remainder(placed, action, reason):
    terms = ask(after_goodwill(placed, 500), action, reason).terms
    assert (terms.goods, terms.already_refunded, terms.amount) == (1800, 500, 1300)
    assert [(tender.method, tender.amount) for tender in terms.tenders] == [("card", 1300)]


def test_goodwill_is_deducted_only_as_far_as_the_payments_fall_short():
    facts = after_goodwill(order(1000, 800, shipping=400), 500)
    assert (ask(facts, lines=["A"]).terms.amount, ask(facts).terms.amount) == (1000, 1700)


def test_goodwill_that_may_yet_be_rejected_is_not_deducted():
    assert ask(after_goodwill(pending(1800), 500, is_due=False), "cancel", None).code == "payment_mismatch"


def test_goodwill_does_not_hide_payments_that_fall_short_for_another_reason():
    underpaid = order(1800, payments=[{"id": "card", "method": "card", "amount": 1700}])
    assert ask(after_goodwill(underpaid, 500)).code == "payment_mismatch"


@pytest.mark.parametrize(("line_id", "amount", "deducted"), [("A", 900, 100), ("B", 800, 0)])
def test_part_of_a_return_after_goodwill_pays_no_more_than_was_offered(line_id, amount, deducted):
    offered = ask(after_goodwill(order(1000, 800), 900), "return", "changed_mind").terms
    terms = for_goods_received(offered, [Units(id=line_id, quantity=1)])
    assert (terms.amount, terms.tenders[0].amount, terms.already_refunded) == (amount, amount, deducted)
