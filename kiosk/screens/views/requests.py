"""The pages of a teller's request: what they share, consent, and the pad."""

import math
from functools import partial
from typing import NamedTuple

from kiosk.counter.enrolment.consents import ConsentQuestion, ConsentTopic
from kiosk.counter.storage.records import Request
from kiosk.counter.visits.customer import CustomerVisit
from kiosk.counter.visits.requested_enrolment import RequestedEnrolment
from kiosk.screens import buttons
from kiosk.screens.pages import Actions, PadPage
from kiosk.screens.texts import N_, _, ngettext
from kiosk.screens.views.consent import AskConsent, enrolment_wording, unverified_wording
from kiosk.screens.views.customer import Sign, Withdrawn
from kiosk.screens.views.view import Back, Home, Move, RunJob, StartJob, View, ViewContext, afresh
from kiosk.screens.views.wording import style_remark

# People pause for several seconds inside a signature, so no setting may end one sooner.
_SHORTEST_PAUSE_SECONDS = 15.0

_CONSENT_TITLES = {
    ConsentTopic.UNVERIFIED: N_("May we keep this signature?"),
    ConsentTopic.IN_PASSING: N_("May we learn your signature?"),
    ConsentTopic.RENEWAL: N_("May we keep your records on these terms?"),
}


class OpenRequest(NamedTuple):
    id: str
    asked: Request
    answer: CustomerVisit | RequestedEnrolment


class RequestView(View):
    """Stays up, however idle, until the request ends. Typing does not disturb it."""

    request: OpenRequest

    @property
    def timeout(self) -> float:
        return math.inf

    def write(self, text: str) -> Move:
        return None

    def tick(self) -> Move:
        status = self.context.status
        if status.away:
            return Home()
        if status.request is None or status.request.id != self.request.id:
            return afresh(Withdrawn(self.context))
        return None

    def hold_open(self) -> Move:
        """Put off the request's expiry, because the customer is still at it."""
        return StartJob(lambda _: self.request.answer.hold_open())

    def cancel(self) -> Move:
        return RunJob(lambda _: self.request.answer.cancel(), lambda _: Home())


class RequestConsent(RequestView, AskConsent):
    def scroll_to(self, share: float) -> Move:
        super().scroll_to(share)
        return self.hold_open()


class ConsentBeforeSigning(RequestConsent):
    def __init__(
        self,
        context: ViewContext,
        request: OpenRequest,
        visit: CustomerVisit,
        question: ConsentQuestion,
        then: View,
    ) -> None:
        super().__init__(context)
        self.request = request
        self.title = _CONSENT_TITLES[question.topic]
        self._visit = visit
        self._question = question
        self._then = then

    def paragraphs(self) -> list[str]:
        question = self._question
        if question.topic is ConsentTopic.UNVERIFIED:
            return unverified_wording(question.keep_evidence_days)
        if question.topic is ConsentTopic.IN_PASSING:
            opening = _(
                "If you agree, signatures that staff confirm are put on file, until this kiosk "
                "can check you by itself. If not, you can still sign today."
            )
        else:
            opening = _(
                "Our terms for keeping records have changed. If you do not agree, the earlier "
                "ones stay, and you can still sign today."
            )
        days = question.keep_tries_days, question.keep_evidence_days
        return [opening, *enrolment_wording(self.context, *days)]

    def answers(self, wording: str) -> Actions:
        answers: Actions = {
            buttons.CANCEL: self.cancel,
            buttons.AGREE: partial(self._agree, wording),
        }
        if self._question.topic is ConsentTopic.UNVERIFIED:
            return answers
        return {**answers, buttons.NO_THANKS: self._go_on}

    def _agree(self, wording: str) -> Move:
        return RunJob(lambda _: self._visit.agree(self._question, wording), lambda _: self._go_on())

    def _go_on(self) -> Move:
        return RunJob(lambda _: self._visit.hold_open(), lambda _: afresh(self._then))


class SignForTeller(RequestView, Sign):
    """Done hands the signature in. So does a long wait, for a customer who presses nothing.

    Nothing is judged before that, because a verdict on part of a signature would either cost
    the owner a try or give a forger a free one.
    """

    def __init__(self, context: ViewContext, request: OpenRequest, visit: CustomerVisit) -> None:
        super().__init__(context, visit)
        self.request = request
        self._time_started = context.clock()
        self._held_for_this_ink = False

    def tick(self) -> Move:
        return super().tick() or self._allow_time_to_finish()

    def _allow_time_to_finish(self) -> Move:
        """Only once for each signature, so that a pen left on the pad holds no request open."""
        now, inked = self.context.clock(), self.pad.capture.has_ink
        self._held_for_this_ink &= inked
        is_late = now - self._time_started > self.context.settings.teller.request_seconds / 2
        if not (inked and is_late) or self._held_for_this_ink:
            return None
        self._time_started, self._held_for_this_ink = now, True
        return self.hold_open()

    @property
    def timeout(self) -> float:
        pen_lifted = self.pad.capture.has_ink and not self.pad.strokes.writing
        pause = max(self.context.settings.screen.pause_seconds, _SHORTEST_PAUSE_SECONDS)
        return pause if pen_lifted else math.inf

    def timed_out(self) -> Move:
        return self.hand_in()

    def countdown(self, seconds: int) -> str:
        return ngettext(
            "Finished? Your signature is checked in {count} second.",
            "Finished? Your signature is checked in {count} seconds.",
            seconds,
        )

    def enter(self) -> Move:
        if self.request.asked.document:  # Reading it must not use up the time for signing.
            return RunJob(lambda _: self.request.answer.hold_open(), lambda _: Sign.enter(self))
        return super().enter()

    def pad_page(self, actions: Actions) -> PadPage:
        asked = self.request.asked
        if asked.document:  # Back returns to the document, where Cancel is.
            onward = {key: action for key, action in actions.items() if key is not buttons.CANCEL}
            actions = {buttons.BACK: Back, **onward}
        return PadPage(
            title=asked.purpose,
            text=_("Sign on the line to confirm, then press Done."),
            style=style_remark(asked.style),
            problem=self.advice(),
            pad=self.pad,
            actions=actions,
        )

    def try_again(self) -> Move:
        return None
