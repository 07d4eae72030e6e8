"""What the shop, the bank and the carrier do to an order while Makegood is dealing with it."""

from collections.abc import Callable
from functools import partial

from makegood.domain.orders import Order
from makegood.evaluation.simulation.chaos import Chaos
from makegood.evaluation.simulation.clock import HOUR
from makegood.evaluation.simulation.journal import Journal, Upset
from makegood.evaluation.simulation.population import shipment
from makegood.evaluation.simulation.provider import SimulatedProvider, card_of
from makegood.evaluation.simulation.store import SimulatedStore, with_refunded


class Upsets:
    def __init__(self, chaos: Chaos, journal: Journal, store: SimulatedStore, provider: SimulatedProvider) -> None:
        self._chaos, self._journal, self._store, self._provider = chaos, journal, store, provider

    def threaten(self, order_id: str, confirming_in_s: float) -> None:
        """Each comes before the confirmation, in the moments after it, or hours later."""
        chaos, order = self._chaos, self._store.books[order_id]
        upsets: dict[str, Callable[[Order], None]] = {
            "dashboard_refund": self._refund_from_dashboard,
            "dispute": lambda order: self._provider.dispute(card_of(order.id)),
            "price_cut": self._cut_price,
            "unrelated_edit": lambda order: self._store.edit(order.id),
        }
        if not order.discount:
            upsets["line_refunded_by_the_shop"] = self._refund_a_unit
        if order.status in ("pending", "shipped"):
            upsets["parcel_moves"] = self._move_parcel
        for name, upset in upsets.items():
            if chaos.strikes(name):
                early = chaos.random.random() < 0.3
                delay_s = confirming_in_s / 2 if early else confirming_in_s + chaos.between(0.05, 6 * HOUR)
                chaos.later(delay_s, partial(self._happen, name, upset, order_id))

    def _happen(self, name: str, upset: Callable[[Order], None], order_id: str) -> None:
        self._chaos.note(f"shop: {name} on {order_id}")
        upset(self._store.books[order_id])

    def _refund_from_dashboard(self, order: Order) -> None:
        if (left := self._provider.refundable(card_of(order.id))) > 0:
            amount = self._chaos.random.choice((left, min(left, 500)))
            self._provider.refund_from_dashboard(card_of(order.id), amount)
            self._journal.upsets.append(Upset(order.id, "dashboard_refund", self._chaos.clock.seconds, amount=amount))

    def _refund_a_unit(self, order: Order) -> None:
        line = self._chaos.random.choice(order.lines)
        price = line.total // line.quantity
        if line.refunded_quantity < line.quantity and price <= self._provider.refundable(card_of(order.id)):
            self._provider.refund_from_dashboard(card_of(order.id), price)
            self._store.edit(order.id, lines=with_refunded(order, {line.id: 1}))
            self._journal.upsets.append(Upset(order.id, "line_refund", self._chaos.clock.seconds, line.title, price))

    def _cut_price(self, order: Order) -> None:
        title = self._chaos.random.choice(order.lines).title
        lines = (x.but(total=x.total - 50 * x.quantity * (x.title == title)) for x in order.lines)
        self._store.edit(order.id, lines=tuple(lines))
        self._journal.upsets.append(Upset(order.id, "price_cut", self._chaos.clock.seconds, title))

    def _move_parcel(self, order: Order) -> None:
        if order.status == "pending":
            self._store.edit(order.id, status="shipped", shipments=(shipment("in_transit", order.lines),))
        elif order.status == "shipped":
            self._store.edit(order.id, status="delivered", shipments=(shipment("delivered", order.lines),))
            self._journal.upsets.append(Upset(order.id, "delivered", self._chaos.clock.seconds))
