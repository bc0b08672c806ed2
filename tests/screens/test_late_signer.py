"""A teller's request does not run out under the pen."""

from kiosk.counter.storage.records import State
from kiosk.screens.buttons import DONE
from kiosk.screens.views.customer import Accepted
from kiosk.screens.views.requests import SignForTeller
from tests.screens.rig import SIGNER, follow
from tests.screens.test_requests import ask, state


def wait(robot, seconds):
    for _ in range(seconds // 5):  # A heartbeat is missed after 12 seconds.
        robot.wait(5)


def test_a_customer_who_starts_at_the_last_moment_can_finish(robot):
    ask(robot)
    wait(robot, 115)
    robot.sign(SIGNER.genuine(9))
    robot.catch_up()
    wait(robot, 10)
    follow(robot, (SignForTeller, DONE), (Accepted,))


def test_a_prompt_customer_costs_the_store_no_further_write(robot):
    request = ask(robot)
    wait(robot, 10)
    robot.sign(SIGNER.genuine(9))
    robot.catch_up()
    assert robot.counter.visits.get(request.id).request.expires == request.request.expires


def test_a_pen_left_lying_on_the_pad_puts_the_expiry_off_only_once(robot):
    request = ask(robot)
    for event in robot.strokes(SIGNER.genuine(9))[:30]:
        robot.kiosk.controls.pen(event, robot.kiosk.window.viewport)
    wait(robot, 150)
    assert state(robot, request) == State.WAITING
    wait(robot, 50)
    assert state(robot, request) == State.EXPIRED
