"""Routes for load balancers and monitoring systems. Those expect them outside /api."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from kiosk.counter.errors import StoreError
from kiosk.teller.auth import METRICS
from kiosk.teller.dependencies import AdminOrMonitor, TheCounter
from kiosk.teller.faults import access_of

router = APIRouter(include_in_schema=False)


@router.api_route("/health", methods=["GET", "HEAD"])
def health(counter: TheCounter, request: Request) -> JSONResponse:
    """It needs no token, so it says only whether the store answers."""
    try:
        counter.policy.get()
    except StoreError as error:
        request.app.state.faults.failed(access_of(request.method), error)
        return JSONResponse({"status": "down"}, 503)
    return JSONResponse({"status": "up"})


@router.get(METRICS)
def metrics(request: Request, _: AdminOrMonitor) -> Response:
    return Response(request.app.state.metrics.text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)
