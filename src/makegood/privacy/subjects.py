"""Whose data is meant, and which conversations hold it."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, select

from makegood.channels.threads.arrivals import folded
from makegood.channels.threads.personal import same_senders
from makegood.domain.orders import Order
from makegood.domain.references import squeezed
from makegood.storage.tables.conversations import conversations, events
from makegood.storage.tables.ledger import actions
from makegood.tenant import Tenant


@dataclass(frozen=True)
class Subject:
    kind: Literal["customer", "order", "conversation"]
    id: str

    @property
    def customer_id(self) -> str | None:
        return self.id if self.kind == "customer" else None

    def pseudonym(self, tenant: Tenant) -> str:
        """For the staff chain, which cannot be erased."""
        return tenant.keyed_hash(self.kind, self.id)


@dataclass(frozen=True)
class Held:
    conversations: list[str]  # oldest first
    # Orders of the customer's whose address is not their account's, and whose reader has conversations of their own.
    orders_left_out: list[str]


async def held_about(tenant: Tenant, subject: Subject) -> Held:
    """Anyone can type anyone's address at a checkout. Whoever reads it is the customer only if it is the account's."""
    read, store = tenant.database.read, tenant.store
    if subject.kind == "conversation":
        named = select(conversations.c.id).filter_by(tenant=tenant.id, id=subject.id)
        return Held(await read(lambda connection: list(connection.scalars(named))), [])
    if subject.kind == "order":
        email = order.email if store and (order := await store.order(subject.id)) else ""
        return Held(await read(lambda connection: _conversations(connection, tenant, {subject.id}, email)), [])
    customer, orders = (await store.customer(subject.id), await store.orders(subject.id)) if store else (None, ())
    theirs = [order for order in orders if order.customer_id == subject.id]
    return await read(lambda c: _of_customer(c, tenant, subject.id, customer.email if customer else "", theirs))


def _of_customer(connection: Connection, tenant: Tenant, customer_id: str, email: str, orders: list[Order]) -> Held:
    elsewhere = {order.id: order.email for order in orders if folded(order.email) not in ("", folded(email))}
    acted_on = connection.scalars(select(actions.c.order_id).filter_by(tenant=tenant.id, customer_id=customer_id))
    own = {*(order.id for order in orders), *acted_on} - {"", *elsewhere}
    found = _conversations(connection, tenant, own, email, customer_id)
    others = {key: _conversations(connection, tenant, {key}, address) for key, address in elsewhere.items()}
    return Held(found, sorted(key for key, held in others.items() if not set(held) <= set(found)))


def _conversations(
    connection: Connection, tenant: Tenant, orders: set[str], email: str, customer_id: str | None = None
) -> list[str]:
    """Those of whoever proved one of the orders, wrote from the address, or signed in as the customer."""
    table = conversations.c
    ours = select(table.id).where(table.tenant == tenant.id).order_by(table.created_at)
    as_guest = table.id.in_(_as_guest(connection, tenant, orders))
    their_sessions = list(filter(None, connection.scalars(select(table.guest_session).where(as_guest))))
    theirs = as_guest | table.guest_session.in_(their_sessions)
    found = list(connection.scalars(ours.where(theirs | (table.customer_id == customer_id) if customer_id else theirs)))
    written = same_senders(connection, tenant, found, [email] if email else [])
    return list(connection.scalars(ours.where(table.id.in_({*found, *written}))))


def _as_guest(connection: Connection, tenant: Tenant, orders: Collection[str]) -> set[str]:
    """Naming an order is not enough: a stranger can do that."""
    guests = (conversations.c.tenant == tenant.id, conversations.c.customer_id.is_(None))
    acted = select(actions.c.conversation_id).join_from(actions, conversations)
    found = set(connection.scalars(acted.where(*guests, actions.c.order_id.in_(orders))))
    codes = select(events.c.conversation_id, events.c.body).join_from(conversations, events)
    codes = codes.where(*guests, events.c.type.in_(["code_requested", "code_ended"])).order_by(events.c.number)
    wanted, last_asked_for = set(map(squeezed, orders)), {}
    for conversation_id, body in connection.execute(codes):
        event = json.loads(body)
        if event["type"] == "code_requested":
            last_asked_for[conversation_id] = squeezed(event["reference"])
        elif event["passed"] and last_asked_for.get(conversation_id) in wanted:
            found.add(conversation_id)
    return found
