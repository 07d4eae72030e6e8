"""Mail that a provider or a script hands in over HTTP."""

import asyncio

from fastapi import APIRouter, HTTPException, Request

from makegood.channels.email.reading import MAX_MAIL_BYTES, Unreadable
from makegood.channels.email.receiving import MOST_IN_A_DAY, receive
from makegood.connectors.imap import RawMail
from makegood.connectors.signatures import require_signature
from makegood.web.context import Id, services_of

router = APIRouter(tags=["webhooks"])

_MAIL = {"content": {"message/rfc822": {"schema": {"type": "string", "format": "binary"}}}}
# Decoding a photo can take a few hundred megabytes.
_ONE_AT_A_TIME = asyncio.Semaphore(1)


@router.post("/v1/tenants/{tenant}/email", max_body_size=MAX_MAIL_BYTES, openapi_extra={"requestBody": _MAIL})
async def receive_email(request: Request, tenant: Id) -> dict[str, str]:
    """The body is one raw mail, signed in `X-Signature`. The `outcome` is `stored`, `repeat` or `automatic`."""
    shop = services_of(request, tenant).tenant
    if shop.settings.email is None or (secret := shop.settings.email.webhook_secret) is None:
        raise HTTPException(404, "This tenant has no email.webhook_secret.")
    body = await request.body()
    await asyncio.to_thread(require_signature, secret, body, request.headers.get("x-signature", ""))
    try:
        async with _ONE_AT_A_TIME:
            outcome = await receive(shop, RawMail(body))
    except Unreadable as error:
        raise HTTPException(422, str(error)) from None
    if outcome == "too_many":
        raise HTTPException(429, f"The limit is {MOST_IN_A_DAY} mails a day from one address.", {"Retry-After": "3600"})
    return {"outcome": outcome}
