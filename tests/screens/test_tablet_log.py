import logging

from drivers.events import Connected, Disconnected
from tests.screens.rig import TABLET, running_kiosk
from tests.screens.test_pens import Socket


def test_each_fault_of_the_tablet_is_logged_once_and_then_as_cleared(caplog):
    caplog.set_level(logging.INFO, "kiosk.screens.input.pens")
    with running_kiosk(socket := Socket()) as robot:
        socket.report(robot, Connected(TABLET))
        socket.report(robot, Disconnected("unplugged"))
        socket.report(robot)
        socket.problem = "no permission"
        socket.report(robot)
        socket.problem = None
        socket.report(robot, Connected(TABLET))
    assert caplog.messages == [
        "tablet: not connected",
        "tablet: no permission",
        "cleared: the tablet's fault is over",
    ]
