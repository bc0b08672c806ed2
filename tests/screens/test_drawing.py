from itertools import combinations

import pygame
import pytest

from kiosk.screens.drawing.canvas import Canvas
from kiosk.screens.drawing.widgets import Key, Label
from tests.screens.tour import tour


@pytest.mark.parametrize("size", [(800, 480), (1080, 1920)])
def test_every_screen_is_whole_and_nothing_is_left_of_the_one_before(size):
    for name, window in tour(size):
        painter = window.canvas.painter
        for label in (each for each in window.widgets if isinstance(each, Label)):
            assert not painter.paragraph(label.box, label.text, label.style).cut, (name, label)

        targets = [painter.rect(each.box) for each in window.widgets if isinstance(each, Key)]
        assert all(painter.surface.get_rect().contains(rect) for rect in targets), name
        assert all(min(rect.size) >= 40 for rect in targets), name
        assert not any(one.colliderect(other) for one, other in combinations(targets, 2)), name

        afresh = pygame.Surface(size)
        Canvas(afresh).show(window.widgets)
        same = pygame.image.tobytes(afresh, "RGB") == pygame.image.tobytes(painter.surface, "RGB")
        assert same, name
