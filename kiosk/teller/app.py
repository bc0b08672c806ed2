"""The web application, put together."""

import asyncio
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from kiosk.counter.counter import Counter
from kiosk.teller import people, problems, requests, staff, visits
from kiosk.teller.body_limit import MAX_JSON_BYTES, NameTheLimit
from kiosk.teller.gate import API, Gate
from kiosk.teller.headers import SafeHeaders
from kiosk.teller.needs import SLOW_JOBS_AT_ONCE
from kiosk.teller.upload_budget import UploadBudget
from kiosk.teller.waiting import Waiting

_PAGE = Path(__file__).parent / "page"


def create_app(counter: Counter, stopping: Callable[[], bool]) -> FastAPI:
    app = FastAPIOffline(
        title="Signature kiosk",
        version=version("signature-kiosk"),
        description="Make a token with `kiosk tokens create`, and enter it under **Authorize**.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # it would send the schema to swagger.io
        telemetry={"tracing": False, "metrics": False, "logs": False},  # paths hold IDs
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
    )
    app.state.counter = counter
    app.state.waiting = Waiting(counter.visits, stopping)
    app.state.slow_jobs = asyncio.Semaphore(SLOW_JOBS_AT_ONCE)

    # The gate checks the token. This only describes it in the schema.
    bearer = Depends(HTTPBearer(auto_error=False))
    for module in (requests, visits, people, staff):
        app.include_router(
            module.router,
            prefix=API,
            dependencies=[bearer],
            responses=problems.RESPONSES,
            max_body_size=MAX_JSON_BYTES,
        )
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    problems.handle_errors(app)
    app.add_middleware(UploadBudget)
    app.add_middleware(NameTheLimit)
    app.add_middleware(Gate, counter=counter)
    app.add_middleware(problems.LastResort)
    app.add_middleware(SafeHeaders)
    return app
