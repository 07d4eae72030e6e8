"""A Shopify order as one of ours."""

import zlib
from collections.abc import Iterator
from typing import Literal

from makegood.connectors.shopify import nodes
from makegood.connectors.shopify.lines import added_tax, read_lines
from makegood.connectors.shopify.notes import key_in
from makegood.domain.orders import Address, Change, Line, Order, Payment, Return, Shipment, Units


def read_order(node: nodes.OrderNode, final_sale_tag: str) -> Order:
    lines = read_lines(node, final_sale_tag)
    shipments = tuple(_shipment(each) for each in node.fulfillments if each.stands)
    shipping = node.shipping_lines.nodes
    order = Order(
        id=node.name,
        version=0,
        customer_id=node.customer_id,
        email=node.email or "",
        placed_at=node.created_at,
        currency=node.currency,
        status="cancelled" if node.cancelled_at else _progress(lines, shipments),
        shipping=sum(x.discounted_price_set.minor(node.currency) + added_tax(x.tax_lines, node) for x in shipping),
        lines=lines,
        address=_address(node.shipping_address) if node.shipping_address else None,
        shipments=shipments,
        returns=tuple(_return(each) for each in node.returns.nodes if each.stands),
        payments=tuple(_payment(each, node.currency) for each in node.payments.values()),
        changes=tuple(Change(key=key, type=kind) for kind, note in _notes(node) if (key := key_in(note))),
        high_risk=node.recommendation in ("CANCEL", "INVESTIGATE"),
    )
    # Shopify has no version, and `updatedAt` counts whole seconds. A checksum changes whenever the facts do.
    facts = order.model_dump_json(exclude={"returns": {"__all__": {"label_url", "incomplete"}}})
    return order.but(version=zlib.crc32(facts.encode()) >> 1)


def _progress(lines: tuple[Line, ...], shipments: tuple[Shipment, ...]) -> Literal["pending", "shipped", "delivered"]:
    if not shipments:
        return "pending"
    sent = {line_id for shipment in shipments for line_id in shipment.line_ids}
    all_sent = all(line.id in sent or line.refunded_quantity == line.quantity for line in lines)
    return "delivered" if all_sent and all(each.status == "delivered" for each in shipments) else "shipped"


def _shipment(fulfillment: nodes.Fulfillment) -> Shipment:
    """Never `lost`: no status of Shopify's proves that."""
    arrived = fulfillment.delivered_at or fulfillment.display_status in ("DELIVERED", "PICKED_UP")
    return Shipment(
        carrier=fulfillment.carrier or "",
        tracking=fulfillment.tracking or "",
        status="delivered" if arrived else "in_transit",
        shipped_at=fulfillment.created_at,
        eta=fulfillment.estimated_delivery_at,
        delivered_at=fulfillment.delivered_at,
        line_ids=tuple(each.line_id for each in fulfillment.fulfillment_line_items.nodes),
    )


def _return(opened: nodes.Return) -> Return:
    items, parcels = opened.return_line_items.nodes, opened.reverse_fulfillment_orders.nodes
    inspected = [each for parcel in parcels for line in parcel.line_items.nodes for each in line.dispositions]
    all_seen = sum(each.quantity for each in inspected) >= sum(item.quantity for item in items)
    none_missing = all(each.type != "MISSING" for each in inspected)
    # A shop that records no units says that they are back by closing the return.
    is_back = all_seen and none_missing if inspected else opened.status == "CLOSED"
    labels = (delivery.label_url for parcel in parcels for delivery in parcel.reverse_deliveries.nodes)
    return Return(
        id=opened.id,
        status="received" if is_back else "requested",
        incomplete=bool(inspected) and not is_back,
        lines=tuple(
            Units(id=item.fulfillment_line_item.line_id, quantity=item.quantity)
            for item in items
            if item.fulfillment_line_item
        ),
        label_url=next(filter(None, labels), None),
    )


def _payment(transaction: nodes.Transaction, currency: str) -> Payment:
    last4, card = (transaction.account_number or "")[-4:], transaction.payment_details
    # Shopify gives no card fingerprint. These three together rarely match by chance.
    is_known = card and card.bin and card.expiration_year and last4.isdecimal()
    return Payment(
        id=transaction.id,
        method="gift_card" if transaction.is_gift_card else "card",
        amount=transaction.amount_set.minor(currency),
        last4=last4 if last4.isdecimal() else None,
        fingerprint=f"{card.bin}-{last4}-{card.expiration_year}-{card.expiration_month}" if card and is_known else None,
    )


def _address(address: nodes.MailingAddress) -> Address:
    return Address(
        line1=address.address1 or "",
        line2=address.address2 or "",
        city=address.city or "",
        region=address.province_code or "",
        postal_code=address.zip or "",
        country=address.country_code_v2 or "",
    )


def _notes(node: nodes.OrderNode) -> Iterator[tuple[str, str | None]]:
    yield "cancel", node.cancel_note
    yield "address", node.address_change.value if node.address_change else None
    for opened in node.returns.nodes:
        yield from (("return", item.return_reason_note) for item in opened.return_line_items.nodes[:1])
    for refund in node.refunds:
        yield "refunded", refund.note
