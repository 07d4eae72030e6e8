"""Where a parcel is, and since when."""

from datetime import datetime, timedelta
from typing import Literal

from makegood.domain.orders import Order, Shipment

Whereabouts = Literal["delivered", "lost", "overdue", "on_its_way", "undated"]


def with_estimates(order: Order, transit_days: int | None) -> Order:
    """Where the carrier gives no date, the shipping date plus the shop's usual transit time stands in."""
    if transit_days is None:
        return order
    shipments = tuple(
        shipment.but(eta=shipment.shipped_at + timedelta(days=transit_days))
        if shipment.eta is None and shipment.shipped_at
        else shipment
        for shipment in order.shipments
    )
    return order.but(shipments=shipments)


def without_estimates(order: Order, transit_days: int | None) -> Order:
    """Undoes `with_estimates`. A carrier's own date that matches the estimate to the second is taken for one."""
    if transit_days is None:
        return order
    shipments = tuple(
        shipment.but(eta=None)
        if shipment.shipped_at and shipment.eta == shipment.shipped_at + timedelta(days=transit_days)
        else shipment
        for shipment in order.shipments
    )
    return order.but(shipments=shipments)


def overdue_at(shipment: Shipment, late_after_days: int) -> datetime | None:
    return shipment.eta + timedelta(days=late_after_days) if shipment.eta else None


def whereabouts(shipment: Shipment, now: datetime, late_after_days: int) -> Whereabouts:
    if shipment.status != "in_transit":
        return shipment.status
    if (overdue := overdue_at(shipment, late_after_days)) is None:
        return "undated"
    return "overdue" if now > overdue else "on_its_way"


def is_delivered(order: Order, line_id: str) -> bool:
    shipments = order.shipments_of(line_id)
    return any(shipment.status == "delivered" for shipment in shipments) if shipments else order.status == "delivered"


def delivery_date(order: Order, line_id: str) -> datetime | None:
    dates = (s.delivered_at or s.eta for s in order.shipments_of(line_id) if s.status == "delivered")
    return max((date for date in dates if date), default=None)
