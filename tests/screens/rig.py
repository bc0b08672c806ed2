"""A running kiosk for tests: the real screens, matchers and store, drawn into memory."""

import io
from contextlib import closing, contextmanager
from pathlib import Path
from unittest.mock import Mock, patch

import pygame
from PIL import Image, ImageDraw
from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from drivers.events import DeviceInfo, DeviceKind, PenEvent
from drivers.simulator import PlaybackDigitizer
from kiosk.counter.counter import throwaway_counter
from kiosk.formats.reading import read_bytes
from kiosk.formats.writing import encode
from kiosk.ink.signature import Signature
from kiosk.screens import buttons
from kiosk.screens.buttons import Button
from kiosk.screens.drawing import theme
from kiosk.screens.drawing.widgets import Label
from kiosk.screens.simulation.robot import Clock, simulated_kiosk
from kiosk.screens.simulation.scenarios import ADMIN, PIN
from kiosk.screens.views.references import CollectReferences
from kiosk.screens.window import Window
from kiosk.settings import Settings
from kiosk.synthetic import MOUSE_RATE, Signer, as_mouse

SIGNER, STRANGER = Signer(1), Signer(2)
TICK = Signature(t=[0, 0.01, 0.02], x=[0, 1, 2], y=[0, 1, 0], down=[1, 1, 1], pressure=[0.4] * 3)
PERSON, NAME = "1001", "Demo signer"
TABLET = DeviceInfo("Test tablet", DeviceKind.TABLET, 96, 56, has_pressure=True, has_tilt=True)
PLAYED_TABLET = object()


def enrol(counter, person_id=PERSON, name=NAME, signer=SIGNER, device=TABLET, style=None):
    """Straight into the store, for a test that starts after the enrolment."""
    enrolment = counter.begin_enrolment(person_id, name, by=ADMIN, add=bool(style), style=style)
    for number in range(1, 9):
        if not enrolment.complete:
            enrolment.add(signer.genuine(number), device)
    return enrolment.save(consent=True)


def enrol_on_paper(counter, person_id, name, signer):
    scans = {
        f"{n}.png": read_bytes(encode(signer.genuine(n), "png"), "card.png") for n in range(1, 6)
    }
    counter.enrolments.from_files(person_id, scans, name=name, by=ADMIN, consent=True)


def send_to_staff(counter, signature):
    """A visit that ends with this signature, which is not judged because the ID is locked."""
    for ink in (*map(STRANGER.genuine, (31, 32, 33)), signature):
        counter.visits.walk_up(PERSON).sign(ink, TABLET)
    return counter.visits.awaiting_decision(PERSON)[0]


def write_logo(folder):
    """A disc and a bar on a clear ground."""
    image = Image.new("RGBA", (600, 240))
    draw = ImageDraw.Draw(image)
    draw.ellipse((20, 20, 220, 220), "#c81e5a")
    draw.rounded_rectangle((250, 80, 580, 160), 40, "#303030")
    image.save(path := Path(folder, "logo.png"))
    return path


def contract(pages=3, size=A4):
    """Ten-point print. A red square at the top of each page moves right with its number."""
    canvas = Canvas(pdf := io.BytesIO(), size, invariant=True)
    clause = "The borrower repays the loan in equal monthly parts, with interest at 4.5% a year."
    for page in range(1, pages + 1):
        canvas.setFont("Helvetica", 10)
        for line in range(int(size[1] / (40 if page == pages else 18))):
            canvas.drawString(56, size[1] - 70 - 14 * line, f"{page}.{line + 1}  {clause}")
        canvas.setFillColor("red")
        canvas.rect(20 * page, size[1] - 40, 16, 16, stroke=0, fill=1)
        canvas.showPage()
    canvas.save()
    return pdf.getvalue()


def ask_to_sign(robot, pdf, person_id=PERSON):
    counter = robot.counter
    document = counter.documents.add(pdf, by="teller").id
    robot.catch_up()
    request = counter.requests.ask(counter.name, person_id, "Loan", by="teller", document=document)
    robot.catch_up()
    return request


@contextmanager
def running_kiosk(tablet=PLAYED_TABLET, *, size=(800, 480), empty=False, public=False, **settings):
    """Gives a Robot, with its Counter as `.counter`. Unless `empty`, the store has an admin.

    `tablet` is any Digitizer, or None for the mouse alone. `settings` are config.toml's sections.
    """
    clock = Clock()
    tablet = PlaybackDigitizer(TABLET) if tablet is PLAYED_TABLET else tablet
    with (
        throwaway_counter(Settings.model_validate(settings), clock.wall) as counter,
        closing(Window(size, headless=True)) as window,
    ):
        if not empty:
            counter.admins.add_first(ADMIN, PIN)
        with simulated_kiosk(counter, window, tablet, clock, public=public) as robot:
            robot.counter = counter
            yield robot


def failing_writes(robot, error):
    """A context in which the store takes no write, with or without its lock."""
    fail = Mock(side_effect=error)
    return patch.multiple(robot.counter.store, write=fail, swap=fail)


def follow(robot, *steps):
    """Each step is the view that must be up, then what is done there.

    A button is pressed, a text is typed before Next, and a signature is written before Done.
    """
    for view, *deeds in steps:
        assert type(robot.view) is view, f"{robot.page.title!r} is up, not {view.__name__}"
        for deed in deeds:
            if isinstance(deed, Button):
                robot.press(deed)
            elif isinstance(deed, str):
                robot.enter(deed)
            else:
                robot.sign(deed)
                robot.press(buttons.DONE)


def give_references(robot, numbers=range(1, 9), signer=SIGNER):
    """For as long as the kiosk asks for more."""
    for number in numbers:
        if isinstance(robot.view, CollectReferences):
            follow(robot, (type(robot.view), signer.genuine(number)))


def choose(robot, language):
    robot.press(buttons.LANGUAGE)
    robot.press(next(button for button in robot.page.choices if button.name == language))


def hit(robot, key, modifiers=0):
    """One key of a real keyboard."""
    pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key, mod=modifiers))
    robot.settle()


def touch(robot, *points, down=True):
    """Move the pen through these places on the stage, and leave it there."""
    places = [robot.on_tablet(robot.pen.device, point) for point in points]
    events = [PenEvent(n / 100, *at, down, pressure=down / 2) for n, at in enumerate(places)]
    robot.pen.play(events, real_time=False)
    robot.settle()


def draw_with_mouse(robot, signature):
    """Whole pixels, 60 times a second."""
    for t, point, kind in mouse_moves(signature):
        robot.clock.skipped += t
        robot.mouse(kind, point)


def mouse_moves(signature):
    """The seconds since the last event, the place on the stage, and pygame's kind of event."""
    ink = as_mouse(signature)
    xs, ys = (
        centre + (axis - (axis.min() + axis.max()) / 2) * 12
        for axis, centre in ((ink.x, 480), (ink.y, 300))
    )
    was_down = False
    for x, y, down in zip([*xs, xs[-1]], [*ys, ys[-1]], [*ink.down, False], strict=True):
        change = pygame.MOUSEBUTTONDOWN if down else pygame.MOUSEBUTTONUP
        yield 1 / MOUSE_RATE, (x, y), pygame.MOUSEMOTION if down == was_down else change
        was_down = down


def words(robot):
    """Every text on the screen."""
    widgets = robot.kiosk.controls.widgets()
    return " | ".join(widget.text for widget in widgets if isinstance(widget, Label))


def pixels(robot):
    """The window, as rows of colours."""
    robot.catch_up()
    return pygame.surfarray.array3d(robot.kiosk.window.canvas.painter.surface).swapaxes(0, 1)


def inked(robot):
    """Which pixels have the colour of ink."""
    return (pixels(robot) == pygame.Color(theme.INK)[:3]).all(axis=2)


def failures(robot, person_id=PERSON):
    return robot.counter.people.get(person_id).failures
