"""Puts the ledger's notices into replies. Besides a refund's status, only these say that money has gone back."""

from makegood.dialogue import buttons, describe, refusals, tool_offers
from makegood.dialogue.reply import Listed, Moment, Phrase, Reply, Verbatim, phrase
from makegood.domain.money import Money
from makegood.domain.notices import Notice
from makegood.domain.proposals import total_of

_APPEALABLE = {"withdrawn", "rejected", "return_rejected", "return_expired"}


def reply_for(notice: Notice) -> Reply:
    terms = notice.proposal.terms
    if terms.call:
        return tool_offers.reply_for(notice, terms.call)
    values = {
        "order": terms.order_id,
        "amount": Money(terms.amount, terms.currency),
        "owed": Money(notice.owed or terms.amount - total_of(notice.paid), terms.currency),
        "payouts": describe.payouts(notice.paid or terms.tenders, terms.currency),
        "items": Listed(tuple(describe.in_a_sentence(line, line.quantity) for line in terms.lines)),
        "address": terms.address,
    }
    said = Reply(_key(notice), values, tuple(_details(notice)))
    if notice.kind == "code_needed":
        return said.offering(buttons.plain("resend"))
    if notice.kind == "expired":
        return said.offering(buttons.again(terms.order_id))
    return said.offering(buttons.person(appeal=True)) if notice.kind in _APPEALABLE else said


def _key(notice: Notice) -> str:
    action = notice.proposal.terms.action
    if notice.kind == "changed":
        return f"notice.changed.{action}"
    if notice.kind in ("awaiting_approval", "rejected", "held"):
        about = "refund" if notice.proposal.remaining.action == "refund" else "request"
        return f"notice.{notice.kind}.{about}"
    return f"notice.{notice.kind}"


def _details(notice: Notice) -> list[Phrase]:
    terms = notice.proposal.terms
    match notice.kind:
        case "withdrawn" if notice.refusal:
            return [refusals.why(notice.refusal, terms.lines)]
        case "withdrawn":
            return [phrase("notice.terms_changed")]
        case "awaiting_approval" | "approval_late" if notice.deadline:
            return [phrase("notice.decision_by", time=Moment(notice.deadline))]
        case "refunded":
            return [phrase("refunds.bank_delay")] if any(each.method == "card" for each in notice.paid) else []
        case "refund_failed" | "refund_reversed" if notice.paid:
            return [phrase("notice.paid_part", payouts=describe.payouts(notice.paid, terms.currency))]
        case "changed":
            return _how_to_send_back(notice)
    return []


def _how_to_send_back(notice: Notice) -> list[Phrase]:
    lines = []
    if notice.instructions:
        lines.append(phrase("answer.text", text=Verbatim(notice.instructions)))
    if notice.label_url:
        lines.append(phrase("notice.label", url=Verbatim(notice.label_url)))
    if notice.deadline and notice.proposal.terms.action == "return":
        lines.append(phrase("notice.send_by", date=notice.deadline))
    return lines
