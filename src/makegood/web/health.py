"""For load balancers and monitoring."""

import hmac
from contextlib import suppress

from fastapi import APIRouter, HTTPException, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import select
from sqlalchemy.exc import OperationalError

from makegood.metrics import exposition
from makegood.web.context import deployment_of
from makegood.work.backlog import measure_backlog

router = APIRouter(tags=["operations"])


@router.get("/readyz")
async def ready(request: Request) -> dict[str, str]:
    """200 once it can answer, and 503 without its database or once it has been told to stop."""
    if request.app.state.is_draining:
        raise HTTPException(503, "This replica is draining.")
    await deployment_of(request).database.read(lambda connection: connection.scalar(select(1)))
    return {"status": "ready"}


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    """Prometheus metrics, for the bearer of `metrics_token`."""
    deployment = deployment_of(request)
    if (token := deployment.config.metrics_token) is None:
        raise HTTPException(404, "Set metrics_token to turn metrics on.")
    sent = request.headers.get("authorization", "")
    if not hmac.compare_digest(sent.encode(), f"Bearer {token.get_secret_value()}".encode()):
        raise HTTPException(401, "That is not the metrics token.")
    backlog = []
    with suppress(OperationalError):  # the other metrics matter most when the database is down
        backlog = await measure_backlog(deployment.database, list(deployment.tenants), deployment.now())
    return Response(exposition(backlog), media_type=CONTENT_TYPE_LATEST)
