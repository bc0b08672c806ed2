"""Pages that say one thing."""

from dataclasses import replace

from kiosk.screens import buttons
from kiosk.screens.icons import Icon
from kiosk.screens.pages import Actions, Mood, NoticePage
from kiosk.screens.texts import _
from kiosk.screens.views.view import Back, Surroundings, View


class Notice(View):
    """Shows a page as it is given. One without buttons gets Close, which goes back."""

    def __init__(self, around: Surroundings, notice: NoticePage) -> None:
        super().__init__(around)
        self._notice = replace(notice, actions=notice.actions or {buttons.CLOSE: Back})

    def page(self) -> NoticePage:
        return self._notice


def succeeded(around: Surroundings, title: str, text: str, name: str = "") -> Notice:
    notice = NoticePage(icon=Icon.CHECK, mood=Mood.GOOD, title=title, name=name, text=text)
    return Notice(around, notice)


def question(around: Surroundings, title: str, name: str, text: str, answers: Actions) -> Notice:
    actions = {buttons.CANCEL: Back, **answers}
    notice = NoticePage(
        icon=Icon.ALERT, mood=Mood.CAUTION, title=title, name=name, text=text, actions=actions
    )
    return Notice(around, notice)


def tablet_missing(around: Surroundings, actions: Actions) -> NoticePage:
    return NoticePage(
        icon=Icon.PLUG,
        mood=Mood.CAUTION,
        title=_("Tablet not connected"),
        text=_("Please tell a member of staff.\nThe kiosk carries on once it is plugged in."),
        problem=around.pens.problem,
        actions=actions,
    )
