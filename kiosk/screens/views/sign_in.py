"""An admin's name, then the PIN."""

import math

from kiosk.counter.admins import AdminLocked, WrongPin
from kiosk.counter.errors import BadText
from kiosk.counter.texts import MAX_PIN, MIN_PIN
from kiosk.screens.pages import Keys
from kiosk.screens.texts import N_, _, ngettext
from kiosk.screens.views.entry import Entry
from kiosk.screens.views.menu import Menu
from kiosk.screens.views.view import Ask, Go, Move, Surroundings


class AdminName(Entry):
    title = N_("Admin sign-in")
    text = N_("For staff only.")
    hint = N_("Your name")
    keys = Keys.CAPITALS
    capitalises = True

    def submit(self, value: str) -> Move:
        return Go(AdminPin(self.around, value), drop=1)


class PinEntry(Entry):
    hint = N_("PIN")
    secret = True
    shortest, limit = MIN_PIN, MAX_PIN

    def __init__(self, around: Surroundings, name: str) -> None:
        super().__init__(around)
        self.name = name

    def signed_in(self, name: str) -> Go:
        self.around.admin = name
        return Go(Menu(self.around), drop=1)


class AdminPin(PinEntry):
    title = N_("Enter your PIN")
    text = N_("Shield the keys from view.")

    def submit(self, value: str) -> Move:
        self.value = ""
        return Ask(lambda counter: counter.admins.sign_in(self.name, value), self.signed_in)

    def explain(self, error: BaseException) -> str | None:
        if isinstance(error, AdminLocked):
            return ngettext(
                "Too many wrong PINs. Try again in {count} minute.",
                "Too many wrong PINs. Try again in {count} minutes.",
                math.ceil(error.seconds / 60),
            )
        return _("Wrong name or PIN.") if isinstance(error, WrongPin | BadText) else None
