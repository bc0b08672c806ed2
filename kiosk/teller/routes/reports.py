"""Routes for the manager's report and for the feed of events."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from kiosk.counter.admin.events import MAX_EVENTS
from kiosk.teller.dependencies import REPORTING, Admin, AdminOrMonitor, TheCounter
from kiosk.teller.queries import Dates, StrictQuery
from kiosk.teller.responses import attachment, returns
from kiosk.teller.schemas import FeedEvent

router = APIRouter(tags=["Reports and events"])


class Cursor(StrictQuery):
    after: int = Field(default=0, ge=0, description="The `next` of the previous answer.")
    limit: int = Field(default=500, ge=1, le=MAX_EVENTS)


class Feed(BaseModel):
    events: list[FeedEvent]
    next: int = Field(description="Give this as `after` next time.")


@router.get("/report", dependencies=REPORTING)
def report(dates: Annotated[Dates, Query()], counter: TheCounter, _: Admin) -> dict[str, Any]:
    """Needs an admin's token. As `kiosk report --json`, but without dates it covers all."""
    return counter.reports.make(dates.period()).as_dict()


@router.get("/report.csv", dependencies=REPORTING, **returns("text/csv"))
def report_as_csv(dates: Annotated[Dates, Query()], counter: TheCounter, _: Admin) -> Response:
    """Needs an admin's token."""
    content = counter.reports.make(dates.period()).csv()
    return Response(content, media_type="text/csv", headers=attachment("report.csv"))


@router.get("/events")
def follow_events(
    cursor: Annotated[Cursor, Query()], counter: TheCounter, _: AdminOrMonitor
) -> Feed:
    """Needs a monitor's or an admin's token. What happened, oldest first."""
    feed = counter.events.after(cursor.after, limit=cursor.limit)
    return Feed(events=list(map(FeedEvent.model_validate, feed.events)), next=feed.next)
