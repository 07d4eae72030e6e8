"""Staff approve or reject a proposal. An approval binds to its exact terms, and the facts are read again after it."""

from sqlalchemy import Connection

from makegood.actions import ledger
from makegood.actions.gate import APPROVAL
from makegood.actions.history import remember_refusal
from makegood.actions.outcomes import REFUND_OWED
from makegood.actions.record import ActionRecord, Approval, Correction
from makegood.actions.transitions import Move, case_about, commit_move, notice, wake
from makegood.domain.money import Money
from makegood.domain.policy.clearance import REJECTED
from makegood.domain.proposals import Reason, Terms
from makegood.domain.staff import Staff
from makegood.storage.locks import lock
from makegood.tenant import Tenant


class NotPermitted(Exception):
    """The message is for the member of staff."""


def awaiting(connection: Connection, tenant: Tenant, action_id: str, fingerprint: str | None = None) -> ActionRecord:
    """Raises `LookupError` if there is no such proposal, and `Stale` if it is decided or is not the one they saw."""
    # An exception's limit spans its order, so two decisions must not each miss the other.
    lock(connection, f"gate:{tenant.id}")
    if (record := ledger.load(connection, tenant, action_id)) is None:
        raise LookupError("no such proposal")
    if record.stage != "awaiting_approval" or fingerprint not in (None, record.terms.fingerprint):
        raise ledger.Stale
    return record


def granted_already(connection: Connection, tenant: Tenant, staff: Staff, order_id: str, but_for: str = "") -> int:
    """Everyone's approved exceptions on the order, and whatever else this person approved on it."""
    return sum(
        record.terms.exposure
        for record in ledger.on_order(connection, tenant, order_id)
        if record.id != but_for
        and record.approval
        and (record.reservation or record.stage == "confirmed")
        and (record.proposal.request.override or record.approval.by == staff.name)
    )


def _bar(staff: Staff, record: ActionRecord) -> str | None:
    terms = record.terms
    if not staff.may_approve(Money(terms.exposure, terms.currency)):
        return "This is above your approval limit."
    if record.decision and record.decision.clearance.level == "manager" and not staff.is_manager:
        return "This one needs a manager."
    return None


def bar_to_approving(connection: Connection, tenant: Tenant, staff: Staff, record: ActionRecord) -> str | None:
    if (override := record.proposal.request.override) is None:
        return _bar(staff, record)
    # One that was within their limit can come back, when only some of its goods arrive.
    if override.by == staff.name and not (record.approval and record.approval.by == staff.name):
        return "Someone else has to approve your own exception."
    terms = record.terms
    total = terms.exposure + granted_already(connection, tenant, staff, terms.order_id, but_for=record.id)
    if terms.exposure and total > terms.exposure and not staff.may_approve(Money(total, terms.currency)):
        return "With what has already been granted on this order, this is above your approval limit."
    return _bar(staff, record)


def approval_of(terms: Terms, tenant: Tenant, staff: Staff, note: str) -> Approval:
    return Approval(
        by=staff.name, is_manager=staff.is_manager, fingerprint=terms.fingerprint, note=note, at=tenant.now()
    )


def approve(connection: Connection, tenant: Tenant, staff: Staff, record: ActionRecord, note: str) -> ActionRecord:
    if bar := bar_to_approving(connection, tenant, staff, record):
        raise NotPermitted(bar)
    after = record.but(stage="confirmed", approval=approval_of(record.terms, tenant, staff, note), deadline=None)
    approved = commit_move(connection, tenant, record, Move(after, [], ["approved"], closes=[APPROVAL], by=staff.name))
    wake(connection, tenant, record.id)
    return approved


def bar_to_rejecting(staff: Staff, record: ActionRecord) -> str | None:
    """Anyone may take back their own exception, until it has taken effect."""
    override = record.proposal.request.override
    return None if override and override.by == staff.name and not record.has_taken_effect else _bar(staff, record)


def reject(connection: Connection, tenant: Tenant, staff: Staff, record: ActionRecord, note: str) -> ActionRecord:
    if bar := bar_to_rejecting(staff, record):
        raise NotPermitted(bar)
    # With the order cancelled or the goods back, the money stays owed until a person settles it.
    owed = record.has_taken_effect
    after = record.but(
        stage="rejected", deadline=None, reservation=record.reservation if owed else None, rejection=note
    )
    told = notice("refund_referred", record, owed=record.unpaid) if owed else notice("rejected", record)
    case = case_about(record, REFUND_OWED, detail="rejected") if owed else None
    rejected = commit_move(connection, tenant, record, Move(after, [told], ["rejected"], case, [APPROVAL], staff.name))
    remember_refusal(connection, tenant, record.terms.order_id, [line.id for line in record.terms.lines], REJECTED)
    return rejected


def correct_reason(
    connection: Connection, tenant: Tenant, staff: Staff, record: ActionRecord, reason: Reason, note: str
) -> ActionRecord:
    """The terms, and so the consent, stay as they are."""
    if record.corrections and record.corrections[-1].reason == reason:
        return record
    correction = Correction(reason=reason, by=staff.name, note=note, at=tenant.now())
    after = record.but(corrections=(*record.corrections, correction))
    return commit_move(connection, tenant, record, Move(after, reasons=["reason_corrected"], by=staff.name))
