"""Builds the web application from the routes, the page and the middleware."""

import asyncio
import mimetypes
from collections import defaultdict
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from kiosk.counter.counter import Counter
from kiosk.teller import problems
from kiosk.teller.auth import API, TokenAuth
from kiosk.teller.body_limits import MAX_JSON_BYTES, ExplainBodyLimit, UploadBudget
from kiosk.teller.dependencies import SLOW_JOBS_AT_ONCE
from kiosk.teller.faults import store_faults
from kiosk.teller.headers import SecurityHeaders
from kiosk.teller.metrics import Metrics, TimeCalls
from kiosk.teller.queries import refuse_repeats
from kiosk.teller.routes import (
    branding,
    documents,
    operations,
    people,
    reports,
    requests,
    staff,
    visits,
)
from kiosk.teller.verifiers import Verifiers
from kiosk.teller.waiting import RequestWaiter

_PAGE = Path(__file__).parent / "page"
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(counter: Counter, stopping: Callable[[], bool]) -> FastAPI:
    # Windows takes media types from the registry, where programs often leave .js as plain text.
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app = FastAPIOffline(
        title="Signature kiosk",
        version=version("signature-kiosk"),
        description="Make a token with `kiosk tokens create`, and enter it under **Authorize**.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or the schema goes to swagger.io
        telemetry={"tracing": False, "metrics": False, "logs": False},  # paths hold IDs
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
    )
    app.state.counter = counter
    app.state.logo = branding.logo_png(counter.settings.branch.logo)
    app.state.faults = store_faults()
    app.state.metrics = Metrics(counter)
    app.state.waiter = RequestWaiter(counter.visits, stopping)
    app.state.queues = defaultdict(lambda: asyncio.Semaphore(SLOW_JOBS_AT_ONCE))
    app.state.verifiers = Verifiers(counter, app.state.queues["matching"])

    # TokenAuth checks the token. This dependency only declares it in the OpenAPI schema.
    bearer = Depends(HTTPBearer(auto_error=False))
    for module in (requests, documents, visits, people, reports, staff):
        app.include_router(
            module.router,
            prefix=API,
            dependencies=[bearer, Depends(refuse_repeats)],
            responses=problems.RESPONSES,
            max_body_size=MAX_JSON_BYTES,
        )
    app.include_router(branding.router)
    app.include_router(operations.router)
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    problems.handle_errors(app)
    # A request passes through these from the last one added to the first.
    app.add_middleware(UploadBudget)
    app.add_middleware(ExplainBodyLimit)
    app.add_middleware(TokenAuth, counter=counter)
    app.add_middleware(TimeCalls, metrics=app.state.metrics)
    app.add_middleware(problems.CatchAll, faults=app.state.faults)
    if origins := counter.settings.teller.allowed_origins:
        # This is outside TokenAuth, because a browser sends no token when it asks for permission.
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["Authorization", "Idempotency-Key"],
            expose_headers=["Content-Disposition", "Link", "Retry-After"],
        )
    app.add_middleware(SecurityHeaders)
    return app
