"""Writes the README's picture: `python -m tests.screens.picture docs/images/kiosk.png`."""

import sys
from dataclasses import replace

import pygame
from PIL import Image, ImageDraw

from drivers.simulator import PlaybackDigitizer
from kiosk.screens import buttons
from tests.screens.rig import PERSON, SIGNER, TABLET, enrol, running_kiosk

WIDTH, HEIGHT, BEZEL, GAP = 960, 560, 14, 32


def screens():
    with running_kiosk(
        PlaybackDigitizer(replace(TABLET, width=72, height=42)), size=(WIDTH, HEIGHT)
    ) as robot:
        counter, window = robot.counter, robot.kiosk.window
        enrol(counter)
        robot.catch_up()
        counter.requests.ask(
            counter.name, PERSON, "Withdraw 500.00 from account …1234", by="teller"
        )
        robot.catch_up()
        robot.sign(SIGNER.genuine(10))
        for then in (buttons.DONE, buttons.CLOSE):
            window.show(robot.kiosk.controls.scene.widgets({}, None))
            pixels = pygame.image.tobytes(window.canvas.painter.surface, "RGB")
            yield Image.frombytes("RGB", (WIDTH, HEIGHT), pixels)
            robot.press(then)


def main(target):
    width, height = WIDTH + 2 * BEZEL, HEIGHT + 2 * BEZEL
    bezel = Image.new("RGBA", (4 * width, 4 * height))
    ImageDraw.Draw(bezel).rounded_rectangle((0, 0, *bezel.size), 5 * BEZEL, "#2a3242")
    picture = Image.new("RGBA", (2 * width + GAP, height))
    for number, screen in enumerate(screens()):
        left = number * (width + GAP)
        picture.paste(bezel.reduce(4), (left, 0))
        picture.paste(screen, (left + BEZEL, BEZEL))
    picture.save(target, optimize=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
