"""Making the first admin, on an empty store."""

from kiosk.screens.texts import N_, _
from kiosk.screens.views.saving import KeyReminder
from kiosk.screens.views.sign_in import AdminName, PinEntry
from kiosk.screens.views.view import Ask, Go, Move, Surroundings


class FirstAdminName(AdminName):
    title = N_("Name the first admin")
    text = N_("What an admin does is recorded under this name.")

    def submit(self, value: str) -> Move:
        return Go(NewPin(self.around, value), drop=1)


class NewPin(PinEntry):
    title = N_("Choose a PIN")
    text = N_("Six digits or more.")

    def submit(self, value: str) -> Move:
        return Go(RepeatPin(self.around, self.name, value), drop=1)


class RepeatPin(PinEntry):
    title = N_("Repeat the PIN")
    text = N_("Once more, to be sure.")

    def __init__(self, around: Surroundings, name: str, pin: str) -> None:
        super().__init__(around, name)
        self._pin = pin

    def submit(self, value: str) -> Move:
        if value != self._pin:
            again = NewPin(self.around, self.name)
            again.problem = _("The two PINs differ. Please start again.")
            return Go(again, drop=1)
        return Ask(lambda counter: counter.admins.add_first(self.name, value), self._made)

    def _made(self, name: str) -> Move:
        return Go(KeyReminder(self.around), drop=1, over=self.signed_in(name).view)
