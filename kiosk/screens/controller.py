"""Moves between views: when a view asks, when a teller's request arrives, or on a timeout."""

import logging
import math
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from drivers.events import DeviceKind
from kiosk.counter.errors import CounterError, StoreError
from kiosk.counter.storage.records import Readiness, VisitRecord
from kiosk.ink.errors import InkError
from kiosk.screens import buttons
from kiosk.screens.drawing import theme
from kiosk.screens.icons import Icon
from kiosk.screens.logo import read_logo
from kiosk.screens.pages import Frame, Mood, NoticePage, Page
from kiosk.screens.texts import _
from kiosk.screens.views.answering import first_view
from kiosk.screens.views.customer import SeeStaff
from kiosk.screens.views.home import NoTablet, Welcome, home_view
from kiosk.screens.views.menu import Menu
from kiosk.screens.views.notices import Notice
from kiosk.screens.views.requests import RequestView
from kiosk.screens.views.sign_in import AdminName
from kiosk.screens.views.view import (
    Back,
    Go,
    Home,
    Move,
    Quit,
    RunJob,
    StartJob,
    View,
    ViewContext,
    afresh,
)
from kiosk.screens.views.wording import sentence
from kiosk.screens.worker import LONGEST_JOB_SECONDS, CounterWorker

_WARNING_SECONDS = 10
_NOTICEABLE_SECONDS = 0.4

_log = logging.getLogger(__name__)


class _Pending(NamedTuple):
    future: Future[Any]
    then: Callable[[Any], Move]
    since: float


class Controller:
    """Keeps the history of views. Given `only`, it shows just that view, and quits on leaving."""

    def __init__(
        self, context: ViewContext, worker: CounterWorker, only: View | None = None
    ) -> None:
        self.context = context
        self.worker = worker
        self.running = True
        self._only = only
        branch = context.settings.branch
        theme.use_colour(branch.colour)
        self._logo = read_logo(branch.logo) if branch.logo else None
        self._history = [only or home_view(context)(context)]
        self._page = self.view.page()
        self._pending: _Pending | None = None
        self._request_shown: str | None = None
        self._last_activity = context.clock()

    @property
    def view(self) -> View:
        return self._history[-1]

    @property
    def waiting(self) -> bool:
        """Whether the counter is at work on something, so that the page takes no input."""
        return self._pending is not None

    def page(self) -> Page:
        preferences = self.context.preferences
        if preferences.choosing_language:
            return preferences.language_page()
        if not self.waiting:
            self._page = self.view.page()
        return self._page

    def frame(self) -> Frame:
        context, device = self.context, self.context.pens.device
        banners = {
            DeviceKind.MOUSE: _("Simulator: the mouse is the pen"),
            DeviceKind.PLAYBACK: _("Simulator: playing a script"),
        }
        known = context.status.opened or self._only is not None
        at_home = isinstance(self.view, Welcome | NoTablet)
        fault, preferences = context.pens.problem, context.preferences
        adjustable = self.view.offers_preferences() and not preferences.choosing_language
        return Frame(
            heading=context.admin or context.settings.branch.name or _("Signature kiosk"),
            logo=self._logo,
            signed_in=bool(context.admin),
            banner=banners.get(device.kind, "") if device and known else "",
            fault=fault and sentence(fault),
            corner={buttons.ADMIN: lambda: Go(AdminName(context), drop=1)} if at_home else {},
            toast=self._toast(),
            preferences=preferences.actions() if adjustable else {},
            large_text=preferences.large_text,
        )

    def close(self) -> None:
        for view in self._history:
            view.close()
        self.worker.close()

    def note_activity(self) -> None:
        """Restart the view's timeout, because somebody has used the kiosk."""
        self._last_activity = self.context.clock()

    def tick(self) -> bool:
        """Act on whatever has happened without input. Returns whether anything did."""
        self.context.status = status = self.worker.status
        if status.tablet_enrolled:
            self.context.pens.expect_tablet()
        if status.away:
            self._request_shown = None
        before = self._pending
        if self._seconds_left() <= 0:
            move = self.view.timed_out()
        elif self._pending is not None:
            move = self._collect(self._pending)
        elif (
            (request := status.request)
            and request.id != self._request_shown
            and self.view.takes_requests
        ):
            move = self._open(request)
        else:
            move = self.view.tick()
        self.move(move)
        self.worker.readiness = self._readiness()
        return move is not None or self._pending is not before

    def move(self, move: Move) -> None:
        match move:
            case RunJob(job, then):
                self._pending = _Pending(self.worker.submit(job), then, self.context.clock())
            case StartJob(job):
                self.worker.submit(job)
            case Go(view, drop, over):
                kept = self._history[: max(len(self._history) - drop, 0)]
                self._arrive([*kept, *([over] if over else []), view])
            case Back() if len(self._history) > 1:
                self._arrive(self._history[:-1])
            case Back() | Home() if self._only is None:
                self.context.admin = ""
                self.context.preferences.reset()
                self._arrive([home_view(self.context)(self.context)])
                if isinstance(move, Home) and move.typed:
                    self.move(self.view.write(move.typed))
            case Back() | Home() | Quit():
                self.running = False

    def _arrive(self, history: list[View]) -> None:
        if self._pending is not None:
            self._pending.future.cancel()
        for view in set(self._history) - set(history):
            view.close()
        self._history, self._pending = history, None
        self.context.preferences.choosing_language = False
        self.note_activity()
        self.move(self.view.enter())

    def _open(self, request: VisitRecord) -> Move:
        self._request_shown = request.id
        if not isinstance(self.view, Welcome):
            self.context.preferences.reset()  # They were chosen by the customer before.
        self.note_activity()
        return RunJob(lambda counter: first_view(self.context, counter, request), afresh)

    def _collect(self, pending: _Pending) -> Move:
        if not pending.future.done():
            too_long = self.context.clock() - pending.since > LONGEST_JOB_SECONDS
            return afresh(SeeStaff(self.context)) if too_long and not self.context.admin else None
        self._pending = None
        error = pending.future.exception()
        return pending.then(pending.future.result()) if error is None else self._failed(error)

    def _failed(self, error: BaseException) -> Move:
        if words := self.view.explain(error):
            self.view.problem = words
            return None
        # An unexpected error's message might hold a name or ink, so only its type is shown.
        foreseen = isinstance(error, CounterError | StoreError | InkError)
        cause = str(error) if foreseen else type(error).__name__
        if not self.context.admin:
            _log.error("%s", cause)
            return afresh(SeeStaff(self.context))
        page = NoticePage(
            icon=Icon.ALERT, mood=Mood.BAD, title=_("That did not work"), text=sentence(cause)
        )
        # If the menu itself failed to load, returning to it would only fail again.
        menu = None if isinstance(self.view, Menu) else Menu(self.context)
        return Go(Notice(self.context, page), len(self._history), over=menu)

    def _seconds_left(self) -> float:
        if self.waiting and not self.context.admin:
            return math.inf  # A customer who waits for a verdict is not idle.
        return self._last_activity + self.view.timeout - self.context.clock()

    def _toast(self) -> str:
        if self._pending and self.context.clock() - self._pending.since > _NOTICEABLE_SECONDS:
            return _("One moment, please.")
        left = self._seconds_left()
        if left > min(_WARNING_SECONDS, self.view.timeout / 2):
            return ""
        return self.view.countdown(max(math.ceil(left), 1))

    def _readiness(self) -> Readiness:
        if self.context.pens.device is None:
            return Readiness.NO_TABLET
        # An open request makes the counter busy by itself, and frees it the moment that it ends.
        free = self.view.takes_requests or isinstance(self.view, RequestView)
        return Readiness.READY if free else Readiness.BUSY
