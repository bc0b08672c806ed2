"""Turns every error into a JSON `Problem`, and keeps customers' data out of the log."""

import logging
import traceback
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kiosk.counter.enrolment.enrolments import ConfirmAdding
from kiosk.counter.errors import (
    Conflict,
    CounterError,
    CounterNotReady,
    Forbidden,
    NotFound,
    NotSealedYet,
    SealFailed,
    SecondPersonNeeded,
    StoreError,
)
from kiosk.counter.visits.updates import CannotUpdate
from kiosk.documents import DocumentError, NoPlace
from kiosk.faults import FaultLog
from kiosk.ink.errors import InkError
from kiosk.teller.faults import access_of

_STATUSES = {
    400: ("malformed", "The body cannot be parsed"),
    401: ("unauthorised", "The token is missing, unknown or revoked"),
    403: ("forbidden", "The token's role does not allow this"),
    404: ("not_found", "No such person, counter, request, document or picture"),
    409: ("conflict", "It exists or is decided already, or the counter is not ready"),
    413: ("too_large", "The body is past the limit"),
    422: ("invalid", "A field or a file cannot be used"),
    429: ("too_many_requests", "Past the token's rate: see Retry-After"),
    503: ("store_unavailable", "The store cannot be used"),
}

_log = logging.getLogger(__name__)


class Problem(BaseModel):
    code: str = Field(description="For programs, such as `not_found`, `busy` or `confirm_adding`.")
    detail: str = Field(description="The cause, in one line for staff.")


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": meaning} for status, (_, meaning) in _STATUSES.items()
}


def problem(
    status: int, detail: str, headers: Mapping[str, str] | None = None, code: str | None = None
) -> JSONResponse:
    code = code or (_STATUSES[status][0] if status in _STATUSES else "error")
    return JSONResponse({"code": code, "detail": detail}, status, headers)


def handle_errors(app: FastAPI) -> None:
    for kind in (HTTPException, RequestValidationError, CounterError, InkError, DocumentError):
        app.add_exception_handler(kind, _explain)


async def _explain(request: Request, error: Exception) -> JSONResponse:
    match error:
        case HTTPException():
            return problem(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            return problem(422, _cause(error.errors()[0], request.url.path))
        case CounterNotReady():
            return problem(409, str(error), code=error.state)
        case CannotUpdate():
            return problem(409, str(error), code=error.obstacle)
        case ConfirmAdding():
            return problem(409, f"{error} with add=true", code="confirm_adding")
        case SecondPersonNeeded():
            return problem(409, str(error), code="second_person_needed")
        case NotSealedYet():
            return problem(503, str(error), {"Retry-After": "5"}, code="not_sealed_yet")
        case SealFailed():
            return problem(409, str(error), code="seal_failed")
        case NoPlace():
            return problem(422, str(error), code="no_place")
        case Forbidden():
            return problem(403, str(error))
        case Conflict():
            return problem(409, str(error))
        case NotFound():
            return problem(404, str(error))
    return problem(422, str(error))


def _cause(fault: Mapping[str, Any], path: str) -> str:
    match fault:
        case {"type": "json_invalid", "loc": [_, position], "ctx": {"error": why}}:
            return f"the body is not valid JSON at character {position + 1}: {why}"
        case {"type": "extra_forbidden", "loc": ["query", name]}:
            return f"there is no parameter named {name}"
        case {"loc": ["body"], "input": bytes()}:
            return "the body needs the header Content-Type: application/json"
        case {"loc": ["body", "file" | "files" as field, *_], "type": "missing" | "value_error"}:
            what = "PDF" if path == "/api/documents" else "signature"
            return f"upload the {what} as multipart/form-data, in the field {field}"
    return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"


class CatchAll:
    """Handles unexpected errors. Uvicorn would log their text, which may hold a name or ink."""

    def __init__(self, app: ASGIApp, faults: FaultLog) -> None:
        self._app = app
        self._faults = faults

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def noting_success(message: Message) -> None:
            # The page's own files are served without the store, so they prove nothing.
            used_the_store = scope["path"].startswith(("/api/", "/health", "/metrics"))
            if message.get("status") in (200, 201) and used_the_store:
                self._faults.worked(access_of(scope["method"]))
            await send(message)

        try:
            await self._app(scope, receive, noting_success)
        except StoreError as error:
            self._faults.failed(access_of(scope["method"]), error)
            # The caller may have no token, so the store's address stays in the log.
            await problem(503, "the store cannot be used: try again")(scope, receive, send)
        except Exception as error:
            places = "".join(traceback.format_tb(error.__traceback__))
            _log.error("a request failed with %s\n%s", type(error).__name__, places)
            await problem(500, "the server failed: see its log")(scope, receive, send)
