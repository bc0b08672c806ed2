"""Finding a person."""

from functools import partial

from kiosk.counter.counter import Counter
from kiosk.counter.people import Standing
from kiosk.counter.texts import MAX_NAME
from kiosk.screens.pages import Keys, ListPage, Row
from kiosk.screens.texts import N_, _
from kiosk.screens.views.entry import Entry
from kiosk.screens.views.listing import Listing
from kiosk.screens.views.person import PersonView
from kiosk.screens.views.view import Back, Go, Move, Surroundings
from kiosk.screens.views.wording import status_words


class People(Listing[Standing]):
    query = ""

    def fetch(self, counter: Counter, skip: int, limit: int) -> list[Standing]:
        return list(counter.people.search(self.query, skip=skip, limit=limit))

    def page(self) -> ListPage:
        return ListPage(
            title=_("People"),
            text=_("Newest first."),
            query=self.query,
            search=lambda: Go(Search(self.around, self)),
            rows=[self._row(standing) for standing in self.items],
            empty=_("Nobody matches that.") if self.query else _("Nobody is enrolled yet."),
            actions=self.paging(),
        )

    def write(self, text: str) -> Move:
        return self._search_for(self.query + text)

    def backspace(self) -> Move:
        return self._search_for(self.query[:-1])

    def _search_for(self, query: str) -> Move:
        self.query, self.skip = query[:MAX_NAME], 0
        return self.enter()

    def _row(self, standing: Standing) -> Row:
        person = standing.person
        show = partial(Go, PersonView(self.around, standing))
        return Row(person.id, person.name, *status_words(standing), show)


class Search(Entry):
    """For those without a keyboard, who cannot type into the list itself."""

    title = N_("Search")
    text = N_("An ID, or the start of a name.")
    keys = Keys.SMALL_LETTERS
    shortest, limit = 0, MAX_NAME

    def __init__(self, around: Surroundings, people: People) -> None:
        super().__init__(around, people.query)
        self._people = people

    def submit(self, value: str) -> Move:
        self._people.query, self._people.skip = value, 0
        return Back()
