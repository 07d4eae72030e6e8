"""`makegood privacy`."""

import getpass
import sys
from typing import Annotated

import typer
from pydantic_core import to_json

from makegood.cli.options import DEFAULT_CONFIG, ConfigOption, TenantOption
from makegood.cli.tenant_work import for_tenant
from makegood.privacy import erasure
from makegood.privacy import export as exporting
from makegood.privacy.subjects import Subject, held_about
from makegood.replies.local_forms import one_line
from makegood.tenant import Tenant

app = typer.Typer(help="Export or erase what is held about a customer.", no_args_is_help=True)

_Customer = Annotated[str | None, typer.Option(help="The store's id of a customer.")]
_Order = Annotated[str | None, typer.Option(help="The id of an order, for whoever reads its mail.")]
_Conversation = Annotated[str | None, typer.Option(help="One conversation, for a guest who proved no order.")]


@app.command()
def export(
    customer: _Customer = None,
    order: _Order = None,
    conversation: _Conversation = None,
    config: ConfigOption = DEFAULT_CONFIG,
    tenant: TenantOption = None,
) -> None:
    """Print it all as JSON. It holds staff notes and risk reasons, so read it before passing it on."""
    subject = _subject(customer, order, conversation)
    document = for_tenant(config, tenant, lambda shop: exporting.export(shop, subject, getpass.getuser()))
    typer.echo(to_json(document, indent=2))
    if not document["conversations"]:
        typer.echo(f"No conversation belongs to this {subject.kind}.", err=True)
    _warn_of(document["orders_left_out"])


@app.command()
def erase(
    customer: _Customer = None,
    order: _Order = None,
    conversation: _Conversation = None,
    config: ConfigOption = DEFAULT_CONFIG,
    tenant: TenantOption = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Erase their words, photos and personal values for good. The ledger's amounts and the audit trail stay."""
    subject = _subject(customer, order, conversation)
    if not yes:
        count = len(for_tenant(config, tenant, lambda shop: held_about(shop, subject)).conversations)
        typer.confirm(f"Conversations of this {subject.kind}: {count}. Erasing cannot be undone. Go on?", abort=True)
    done = for_tenant(config, tenant, lambda shop: _erase(shop, subject))
    typer.echo(f"Conversations erased: {len(done.conversations)}.")
    for key in done.unfinished:
        typer.echo(f"{key} has an open action or case. The server erases what that needs within an hour of its end.")
    _warn_of(done.orders_left_out)


def _warn_of(orders_left_out: list[str]) -> None:
    for order in map(one_line, orders_left_out):
        typer.echo(
            f"Left out: the conversations of whoever reads the mail of order {order}, whose address is not the "
            "account's. If that is the same person, run this again with --order.",
            err=True,
        )


def _subject(customer: str | None, order: str | None, conversation: str | None) -> Subject:
    named = (
        Subject("customer", customer or ""),
        Subject("order", order or ""),
        Subject("conversation", conversation or ""),
    )
    if len(given := [Subject(each.kind, each.id.strip()) for each in named if each.id.strip()]) != 1:
        sys.exit("Give exactly one of --customer, --order and --conversation.")
    return given[0]


async def _erase(tenant: Tenant, subject: Subject) -> erasure.Erasure:
    done = await erasure.erase(tenant, subject, getpass.getuser())
    with tenant.database.engine.connect() as connection:
        if connection.dialect.name == "sqlite":  # its write-ahead log still holds the pages as they were
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
    return done
