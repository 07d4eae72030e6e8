"""A store that honours keys and versions and checks nothing else: not ownership, nor status, nor amounts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from makegood.connectors.faults import Fault
from makegood.connectors.ports import BadSignature, Hint
from makegood.domain.orders import Address, Change, Customer, Line, Order, Product, Return, Units
from makegood.evaluation.simulation.chaos import Chaos
from makegood.evaluation.simulation.clock import DAY, HOUR
from makegood.evaluation.simulation.journal import GoodsBack, Journal, Origin, Payout, StoreWrite
from makegood.evaluation.simulation.population import PRODUCTS, Population
from makegood.evaluation.simulation.wire import Wire


class SimulatedStore:
    def __init__(self, chaos: Chaos, wire: Wire, journal: Journal, population: Population) -> None:
        self._chaos, self._wire, self._journal = chaos, wire, journal
        self._customers = population.customers
        self.books = dict(population.orders)

    async def customer(self, customer_id: str) -> Customer | None:
        return await self._wire.read("read_customer", lambda: self._customers.get(customer_id))

    async def orders(self, customer_id: str) -> Sequence[Order]:
        orders = self.books.values()
        return await self._wire.read("list_orders", lambda: [o for o in orders if o.customer_id == customer_id])

    async def order(self, order_id: str, customer_id: str | None = None) -> Order | None:
        return await self._wire.read("read_order", lambda: self.books.get(order_id))

    async def product(self, product_id: str) -> Product | None:
        return await self._wire.read("read_product", lambda: PRODUCTS.get(product_id))

    async def change(self, order_id: str, key: str, change: Mapping[str, Any], customer_id: str | None) -> Order:
        name = f"store_{change['type']}"
        return await self._wire.write(name, key, lambda origin: self._once(order_id, key, change, origin))

    def webhook(self, headers: Mapping[str, str], body: bytes) -> Hint:
        raise BadSignature("simulated webhooks arrive as hints")

    async def close(self) -> None:
        pass

    def edit(self, order_id: str, **changes: object) -> None:
        """By the shop itself."""
        self._update(self.books[order_id], changes)
        self._wire.webhook(Hint(order_id=order_id))

    def _once(self, order_id: str, key: str, change: Mapping[str, Any], origin: Origin) -> Order:
        order = self.books[order_id]
        if order.has_applied(key):
            return order
        if change.get("expected_version", order.version) != order.version:
            self._chaos.count("version_conflict")
            raise Fault("conflict", "409")
        if self._chaos.strikes("store_refuses"):
            self._chaos.tally["gift_card_leg_fails"] += change["type"] == "gift_card_credit"
            raise Fault("failed", "422")
        self._chaos.note(f"store: applied {key}")
        self._enter_in_journal(order, change, origin)
        applied = (*order.changes, Change(key=key, type=change["type"]))
        return self._update(order, {**self._consequences(order, change, origin), "changes": applied})

    def _update(self, order: Order, changes: Mapping[str, object]) -> Order:
        self.books[order.id] = order.but(**changes, version=order.version + 1)
        return self.books[order.id]

    def _enter_in_journal(self, order: Order, change: Mapping[str, Any], origin: Origin) -> None:
        now, kind, amount = self._chaos.clock.seconds, change["type"], change.get("amount", 0)
        if kind == "gift_card_credit":
            self._journal.payouts.append(Payout(origin, order.id, "gift_card", amount, now, succeeded_at=now))
            return
        lines = change.get("lines", ())
        sizes = tuple(line["variant_id"].rpartition("-")[2] for line in lines if "variant_id" in line)
        wanted = (change["address"]["line1"],) if kind == "address" else sizes
        quantities = _by_title(order, [Units.model_validate(line) for line in lines])
        self._journal.writes.append(StoreWrite(origin, order.id, kind, now, order.status, quantities, amount, wanted))

    def _consequences(self, order: Order, change: Mapping[str, Any], origin: Origin) -> dict[str, object]:
        named = {line["id"]: line for line in change.get("lines", ())}
        match change["type"]:
            case "cancel":
                return {"status": "cancelled"}
            case "address":
                return {"address": Address.model_validate(change["address"])}
            case "refunded":
                return {"lines": with_refunded(order, {key: line["quantity"] for key, line in named.items()})}
            case "exchange":
                return _exchanged(order, named)
            case "return":
                opened = Return(id=f"R{order.version}", status="requested", lines=change["lines"])
                self._await_goods(order.id, opened, origin.offer)
                return {"returns": (*order.returns, opened)}
        return {}

    def _await_goods(self, order_id: str, opened: Return, offer: str) -> None:
        chaos, deadline_s = self._chaos, self._journal.rules.return_within_days * DAY
        if chaos.strikes("return_never_arrives"):
            return
        passed = opened.lines
        if chaos.strikes("return_arrives_in_part"):
            passed = (Units(id=passed[0].id, quantity=passed[0].quantity - 1), *passed[1:])
        late = chaos.strikes("return_arrives_late")
        received = Return(id=opened.id, status="received", lines=passed)
        delay_s = deadline_s + chaos.between(1, 6 * HOUR) if late else chaos.between(HOUR, deadline_s)
        chaos.later(delay_s, lambda: self._receive(order_id, received, offer))

    def _receive(self, order_id: str, received: Return, offer: str) -> None:
        order = self.books[order_id]
        self._chaos.note(f"store: goods for {offer} are back")
        self._journal.goods_back.append(GoodsBack(offer, self._chaos.clock.seconds, _by_title(order, received.lines)))
        self.edit(order_id, returns=tuple(received if each.id == received.id else each for each in order.returns))


def with_refunded(order: Order, more: Mapping[str, int]) -> tuple[Line, ...]:
    return tuple(line.but(refunded_quantity=line.refunded_quantity + more.get(line.id, 0)) for line in order.lines)


def _by_title(order: Order, units: Sequence[Units]) -> dict[str, int]:
    titles, counts = {line.id: line.title for line in order.lines}, Counter[str]()
    for each in units:
        counts[titles[each.id]] += each.quantity
    return dict(+counts)


def _exchanged(order: Order, named: Mapping[str, Any]) -> dict[str, object]:
    """Swapping some of a line's units splits it. The store settles the difference in its own books."""
    lines, shipments = [], order.shipments
    for line in order.lines:
        if (swap := named.get(line.id)) is None or not (new := PRODUCTS[line.product_id].variant(swap["variant_id"])):
            lines.append(line)
            continue
        count = swap["quantity"]
        swapped = {"variant_id": new.id, "options": new.options, "quantity": count, "total": new.price * count}
        if kept := line.quantity - count:
            lines.append(line.but(quantity=kept, total=line.total * kept // line.quantity))
            swapped |= {"id": f"{line.id}x{order.version}", "refunded_quantity": 0}
        lines.append(line.but(**swapped))
    line_ids = tuple(line.id for line in lines)
    return {"lines": tuple(lines), "shipments": tuple(s.but(line_ids=line_ids) for s in shipments)}
