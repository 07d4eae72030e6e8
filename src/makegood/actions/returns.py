"""An open return: refunded when the goods arrive, expired if they never do, and left to a person in between."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from makegood.actions.evidence import read_order
from makegood.actions.record import ActionRecord
from makegood.actions.transitions import Move, case_about, make_move, notice
from makegood.domain.orders import Order, Return, Units
from makegood.domain.policy.settlement import for_goods_received
from makegood.tenant import Tenant

# The store's webhook is quicker, when it comes.
_POLL = timedelta(hours=6)
RETURN_UNCLEAR = "return_unclear"


async def await_goods(tenant: Tenant, record: ActionRecord) -> datetime:
    read_at = tenant.now()  # only a read made after the deadline shows that the goods missed it
    order = await read_order(tenant, record.principal, record.terms.order_id)
    sent = _ours(record, order)
    if sent and sent.status == "received":
        await make_move(tenant, record, goods_received(record, sent.lines))
        return tenant.now()
    is_due = record.deadline is None or read_at >= record.deadline
    if (sent and sent.incomplete) or (order is None and is_due) or RETURN_UNCLEAR in record.told:
        return await _leave_to_a_person(tenant, record)
    if record.deadline and not is_due:
        return min(tenant.now() + _POLL, record.deadline)
    after = record.but(stage="withdrawn", reservation=None, deadline=None)
    await make_move(tenant, record, Move(after, [notice("return_expired", record)], ["return_expired"]))
    return tenant.now()


async def _leave_to_a_person(tenant: Tenant, record: ActionRecord) -> datetime:
    """Money may be owed for what did come, so it no longer expires."""
    if RETURN_UNCLEAR not in record.told:
        after, case = record.but(told=record.told | {RETURN_UNCLEAR}), case_about(record, RETURN_UNCLEAR, "normal")
        await make_move(tenant, record, Move(after, reasons=[RETURN_UNCLEAR], opens=case))
    return tenant.now() + _POLL


def has_come_back(record: ActionRecord, order: Order | None) -> bool:
    """In whole or in part."""
    sent = _ours(record, order)
    return sent is not None and (sent.status == "received" or sent.incomplete)


def _ours(record: ActionRecord, order: Order | None) -> Return | None:
    reference = record.change.reference if record.change else None
    return next((sent for sent in (order.returns if order else ()) if sent.id == reference), None)


def goods_received(record: ActionRecord, passed: Sequence[Units], by: str | None = None) -> Move:
    """By the store's word, or by the member of staff who inspected them."""
    terms = for_goods_received(record.proposal.terms, passed)
    after = record.but(received=tuple(passed), deadline=None)
    if not terms.lines:
        case = case_about(record, "return_rejected", "normal")
        rejected = after.but(stage="rejected", reservation=None)
        return Move(rejected, [notice("return_rejected", record)], ["return_rejected"], case, [RETURN_UNCLEAR], by)
    after = after.but(stage="confirmed", reduced_terms=None if terms == record.proposal.terms else terms)
    if reserved := record.reservation:
        units = {line.id: reserved.units[line.id][: line.quantity] for line in terms.lines}
        after = after.but(reservation=reserved.but(units=units, tenders=terms.tenders))
    return Move(after, [notice("return_received", after)], ["return_received"], closes=[RETURN_UNCLEAR], by=by)
