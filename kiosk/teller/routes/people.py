"""Routes about a person, and those that take signature files."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Path, Query, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from kiosk.counter.verification.identification import identified
from kiosk.matching.template import MAX_REFERENCES
from kiosk.teller.body_limits import MAX_UPLOAD_BYTES
from kiosk.teller.dependencies import MATCHING, Admin, Caller, TheCounter, TheVerifiers
from kiosk.teller.schemas import Person, Try
from kiosk.teller.uploads import InMemoryRoute, OneFile, Upload, name_of, read_query, read_upload

_MAX_FILES = 2 * MAX_REFERENCES  # pen and paper

router = APIRouter(tags=["People"], route_class=InMemoryRoute)

PersonId = Annotated[str, Path(openapi_examples={"An ID in the sandbox": {"value": "1001"}})]
NewId = Annotated[str, Path(openapi_examples={"A new ID": {"value": "4002"}})]
StyledId = Annotated[str, Path(openapi_examples={"An ID with two styles": {"value": "5001"}})]


class EnrolmentResult(BaseModel):
    person: Person
    live: Literal[False] = Field(description="Nobody was seen to sign these files.")
    also_belongs_to: str | None = Field(description="Another ID that accepts this signature.")


class NewSuspension(BaseModel):
    model_config = ConfigDict(extra="forbid", json_schema_extra={"examples": [{"days": 42}]})

    days: int | None = Field(default=None, description="Without it, until they are resumed.")


class DroppedStyle(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"style": "initials"}]}
    )

    style: str


class RankedPerson(BaseModel):
    person: str
    accepted: bool
    score: float
    threshold: float


class IdentificationResult(BaseModel):
    person: str | None = Field(description="The signer's ID, or null if nobody matches.")
    live: Literal[False]
    candidates: list[RankedPerson] = Field(description="Best first.")


# An ID may hold slashes, as in 2024/117.
@router.get("/people/{person_id:path}")
def get_person(person_id: PersonId, counter: TheCounter) -> Person:
    """Their name, and whether they are locked out. An ID that is not enrolled gives 404."""
    return Person.look_up(counter, person_id)


@router.post("/people/{person_id:path}/unlock")
def unlock(person_id: PersonId, counter: TheCounter, admin: Admin) -> Person:
    """Needs an admin's token."""
    counter.people.unlock(person_id, by=admin.name)
    return Person.look_up(counter, person_id)


@router.post("/people/{person_id:path}/suspend")
def suspend(
    person_id: PersonId, counter: TheCounter, admin: Admin, ask: NewSuspension | None = None
) -> Person:
    """Needs an admin's token. Staff check their signatures, and their references are kept."""
    counter.standing.suspend(person_id, by=admin.name, days=ask.days if ask else None)
    return Person.look_up(counter, person_id)


@router.post("/people/{person_id:path}/resume")
def resume(person_id: PersonId, counter: TheCounter, admin: Admin) -> Person:
    """Needs an admin's token. Ends a suspension."""
    counter.standing.resume(person_id, by=admin.name)
    return Person.look_up(counter, person_id)


@router.post("/people/{person_id:path}/drop-style")
def drop_style(person_id: StyledId, ask: DroppedStyle, counter: TheCounter, admin: Admin) -> Person:
    """Needs an admin's token. Drops the references of any style but the main one."""
    counter.standing.drop_style(person_id, ask.style, by=admin.name)
    return Person.look_up(counter, person_id)


@router.post("/people/{person_id:path}/verify", max_body_size=MAX_UPLOAD_BYTES)
async def verify_a_file(
    person_id: PersonId, file: OneFile, verifiers: TheVerifiers, caller: Caller
) -> Try:
    """Pen data or a scan. Failures lock the ID against uploads, but not at the kiosk."""
    upload = Upload(person_id, name_of(file), await file.read(), caller.name)
    return Try.of(await verifiers.verify(upload))


@router.post(
    "/people/{person_id:path}/enrol",
    status_code=201,
    dependencies=MATCHING,
    max_body_size=MAX_UPLOAD_BYTES,
)
def enrol_from_files(
    person_id: NewId,
    files: Annotated[list[UploadFile], Field(max_length=_MAX_FILES)],
    counter: TheCounter,
    admin: Admin,
    consent: Annotated[bool, Form(description="Required: they agreed to be enrolled.")] = False,
    name: Annotated[str, Form()] = "",
    style: Annotated[str, Form(description="A name such as `initials`; else the main one.")] = "",
    replace: Annotated[bool, Form(description="Replace references that they have.")] = False,
    add: Annotated[bool, Form(description="Add a kind of ink that an enrolled ID lacks.")] = False,
) -> EnrolmentResult:
    """Needs an admin's token, whose name is recorded as vouching for the consent.

    An ID that is enrolled gives a 409 that says whose it is and what is on file, unless `add` or
    `replace` is set.
    """
    # The files are numbered because several may have the same name.
    inks = {
        f"{name_of(file)} (file {n})": read_upload(file, counter) for n, file in enumerate(files, 1)
    }
    done = counter.enrolments.from_files(
        person_id,
        inks,
        by=admin.name,
        name=name,
        replace=replace,
        add=add,
        consent=consent,
        style=style or None,
    )
    person = Person.look_up(counter, person_id)
    return EnrolmentResult(person=person, live=False, also_belongs_to=done.also_belongs_to)


@router.post("/identify", dependencies=MATCHING, max_body_size=MAX_UPLOAD_BYTES)
def identify(
    file: OneFile,
    counter: TheCounter,
    caller: Caller,
    top: Annotated[int, Query(ge=1, le=20)] = 5,
) -> IdentificationResult:
    """Whose signature is this? The threshold rises with the number of people enrolled."""
    ink = read_query(file.file.read(), name_of(file), counter)
    ranking = counter.identification.identify(ink, by=caller.name, top=top)
    candidates = [
        RankedPerson(
            person=person, accepted=each.accepted, score=each.score, threshold=each.threshold
        )
        for person, each in ranking
    ]
    return IdentificationResult(person=identified(ranking), live=False, candidates=candidates)
