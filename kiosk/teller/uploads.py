"""Reads uploaded signature files, in memory only."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any, NamedTuple

from fastapi import Depends, HTTPException, Request, Response, UploadFile
from fastapi.routing import APIRoute
from starlette.datastructures import FormData
from starlette.formparsers import MultiPartException, MultiPartParser

from kiosk.counter.counter import Counter
from kiosk.counter.verification.file_try import FileTry
from kiosk.formats.reading import read_bytes
from kiosk.ink.errors import InkError, naming
from kiosk.ink.kinds import Ink
from kiosk.matching.template import check_query
from kiosk.teller.body_limits import MAX_UPLOAD_BYTES


class _InMemoryParser(MultiPartParser):
    # Starlette would put a larger file on disk, where the ink would lie unencrypted.
    spool_max_size = MAX_UPLOAD_BYTES


class _InMemoryRequest(Request):
    _parsed: FormData | None = None

    async def form(self, **limits: Any) -> FormData:  # type: ignore[override]
        if not self.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            return await super().form(**limits)
        if self._parsed is None:
            try:
                self._parsed = await _InMemoryParser(self.headers, self.stream(), **limits).parse()
            except MultiPartException as error:
                raise HTTPException(400, error.message) from None
        return self._parsed


class InMemoryRoute(APIRoute):
    """The route class of every router that takes files."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def in_memory(request: Request) -> Response:
            return await handle(_InMemoryRequest(request.scope, request.receive))

        return in_memory


async def _only_one(file: UploadFile, request: Request) -> UploadFile:
    # FastAPI would keep only the last file, and the caller might think that all were verified.
    if len((await request.form()).getlist("file")) > 1:
        raise InkError("send one file at a time")
    return file


OneFile = Annotated[UploadFile, Depends(_only_one)]


class Upload(NamedTuple):
    """A file to verify, in a form that can be sent to another process."""

    person_id: str
    name: str
    content: bytes
    by: str

    def as_try(self, counter: Counter) -> FileTry:
        ink = read_query(self.content, self.name, counter)
        return counter.tries.of_file(self.person_id, ink, by=self.by)


def name_of(upload: UploadFile) -> str:
    return upload.filename or "the upload"


def read_upload(upload: UploadFile, counter: Counter) -> Ink:
    return read_bytes(upload.file.read(), name_of(upload), forms=counter.forms.known())


def read_query(content: bytes, name: str, counter: Counter) -> Ink:
    ink = read_bytes(content, name, forms=counter.forms.known())
    with naming(name):
        check_query(ink)
    return ink
