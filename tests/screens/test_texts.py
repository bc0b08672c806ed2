import io
import re
from itertools import combinations

import pygame
import pytest
from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

from kiosk.screens.drawing import fonts
from kiosk.screens.drawing.canvas import Canvas
from kiosk.screens.drawing.painter import Painter
from kiosk.screens.drawing.widgets import Key, Label
from kiosk.screens.texts import _, choose_language, ngettext, use_language
from kiosk.screens.translation_files import SHIPPED
from kiosk.screens.window import Window
from tests.screens.catalogue import TEMPLATE, template
from tests.screens.tour import LANGUAGES, tour

FACE = fonts.Face(30, bold=False)
SMALLEST_PIXELS = 11


@pytest.fixture
def bracketed(home):
    """A language, "xx", that puts every text in brackets."""
    with TEMPLATE.open("rb") as file:
        catalogue = read_po(file, locale="en")
    for message in filter(lambda message: message.id, catalogue):
        forms = message.id
        message.string = [f"«{form}»" for form in forms] if message.pluralizable else f"«{forms}»"
    folder = home / "locale" / "xx" / "LC_MESSAGES"
    folder.mkdir(parents=True)
    with (folder / "kiosk.mo").open("wb") as file:
        write_mo(file, catalogue)
    return home / "locale"


def test_the_template_is_in_step_with_the_source():
    assert TEMPLATE.read_text("utf-8") == template(), "run: python -m tests.screens.catalogue"


def test_every_screen_and_button_is_translated(bracketed):
    use_language("xx", bracketed)
    for name, window in tour((800, 480)):
        texts = [each.text for each in window.widgets if isinstance(each, Label)]
        keys = [each for each in window.widgets if isinstance(each, Key) and each.style]
        captions = [
            key.button.label for key in keys if len(key.button.label) > 3 and key.button.translated
        ]
        assert any("«" in text for text in texts), name
        assert all("«" in caption for caption in captions), name


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_shipped_language_has_every_message_with_its_placeholders(language):
    def forms(text):
        return [text] if isinstance(text, str) else list(text)

    with TEMPLATE.open("rb") as template, (SHIPPED / f"{language}.po").open("rb") as file:
        wanted, messages = read_po(template), [each for each in read_po(file) if each.id]
    assert {each.id for each in messages} == {each.id for each in wanted if each.id}
    for message in messages:
        assert not message.fuzzy, message.id
        for english, text in zip(forms(message.id), forms(message.string), strict=True):
            assert text, english
            assert text != english or len(re.findall(r"(?<!{)\b[A-Za-z]{3,}", text)) < 2, english
            assert sorted(re.findall("{.*?}", text)) == sorted(re.findall("{.*?}", english))


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_text_overflows_or_gets_tiny_with_larger_text_on_a_small_screen(
    language, home, monkeypatch
):
    fitted, draw = {}, Painter.text

    def note(painter, box, text, style, *place):
        fitted[text] = painter.paragraph(box, text, style)
        draw(painter, box, text, style, *place)

    monkeypatch.setattr(Painter, "text", note)
    use_language(language, home)
    faults = []
    for name, window in tour((800, 480), large_text=True):
        fitted.clear()
        Canvas(pygame.Surface((800, 480))).show(window.widgets)
        for text, paragraph in fitted.items():
            broken = len(" ".join(paragraph.lines).split()) > len(text.split())
            if paragraph.cut or broken or paragraph.face.pixels < SMALLEST_PIXELS:
                faults.append((name, paragraph))
        keys = [window.canvas.painter.rect(k.box) for k in window.widgets if isinstance(k, Key)]
        assert not any(one.colliderect(other) for one, other in combinations(keys, 2)), name
    assert not faults


def test_a_sites_own_texts_come_before_the_shipped_ones(home):
    catalogue = Catalog(locale="de", fuzzy=False)
    catalogue.add("Welcome", "Grüß Gott")
    (folder := home / "de" / "LC_MESSAGES").mkdir(parents=True)
    with (folder / "kiosk.mo").open("wb") as file:
        write_mo(file, catalogue)
    use_language("de_AT", home)
    assert [_("Welcome"), _("Done")] == ["Grüß Gott", "Fertig"]


def test_the_language_setting_is_used(bracketed, home, cli, monkeypatch):
    captions = []
    close = Window.close
    monkeypatch.setattr(Window, "close", lambda w: (captions.append(w._window.title), close(w)))
    (home / "config.toml").write_text('[screen]\nlanguage = "xx"')
    assert cli("demo").status == 0
    assert captions == ["«Signature kiosk»"]


def test_a_language_without_a_file_is_an_error_that_says_where_it_belongs(home, cli):
    (home / "config.toml").write_text('[screen]\nlanguage = "sv"')
    finished = cli("demo")
    assert finished.status == 2
    assert str(home / "locale" / "sv" / "LC_MESSAGES" / "kiosk.mo") in finished.err


YEARS = ("{count} year", "{count} years")


def compiled(texts):
    catalogue, file = Catalog(locale="de", fuzzy=False), io.BytesIO()
    for english, text in texts.items():
        catalogue.add(english, text)
    write_mo(file, catalogue)
    return file.getvalue()


def install(home, language, content):
    (folder := home / "locale" / language / "LC_MESSAGES").mkdir(parents=True)
    (folder / "kiosk.mo").write_bytes(content)
    return folder / "kiosk.mo"


ITALIAN = compiled({"Done": "Sì", YEARS: ("un anno", "{count} anni")})
BAD_TRANSLATIONS = {
    "not compiled": (b'msgid "Done"\nmsgstr "Fatto"\n', "not a compiled"),
    "empty": (b"", "cut short"),
    "cut short": (ITALIAN[:-9], "cut short"),
    "no charset": (ITALIAN.replace(b"Content-Type", b"Comment-Type"), "charset"),
    "unknown charset": (ITALIAN.replace(b"utf-8", b"CHARS"), "charset"),
    "no plural rule": (ITALIAN.replace(b"(n != 1)", b"EXPRESSI"), "Plural-Forms"),
    "failing plural rule": (ITALIAN.replace(b"(n != 1)", b"(n  % 0)"), "Plural-Forms"),
    "renamed placeholder": (compiled({"ID {id}": "N. {numero}"}), "'ID {id}'"),
    "missing placeholder": (compiled({"ID {id}": "N."}), "'ID {id}'"),
    "open brace": (compiled({"ID {id}": "N. {id"}), "'ID {id}'"),
    "other format": (compiled({"ID {id}": "N. {id:d}"}), "'ID {id}'"),
    "renamed count": (compiled({YEARS: ("{n} anno", "{count} anni")}), "'{count} years'"),
    "missing count": (compiled({YEARS: ("un anno", "anni")}), "'{count} years'"),
}


@pytest.mark.parametrize("fault", BAD_TRANSLATIONS)
def test_a_bad_translation_on_offer_is_refused_at_the_start(fault, home, cli):
    content, cause = BAD_TRANSLATIONS[fault]
    file = install(home, "it", content)
    (home / "config.toml").write_text('[screen]\nlanguages = ["en", "it"]')
    finished = cli("demo")
    assert finished.status == 2
    assert f"{file}: " in finished.err
    assert cause in finished.err


def test_a_small_count_may_be_a_word(home):
    install(home, "it", ITALIAN)
    use_language("it", home / "locale")
    assert [ngettext(*YEARS, count) for count in (1, 7)] == ["un anno", "7 anni"]


def test_a_file_that_appears_while_the_kiosk_runs_waits_for_the_next_start(home):
    use_language("de", home / "locale")
    install(home, "de", b"half copied")
    choose_language("de")
    assert _("Done") == "Fertig"


@pytest.mark.parametrize("pair", ["ЖЩ", "ΩΨ", "ữẫ"])
def test_the_bundled_font_has_latin_greek_and_cyrillic(pair):
    first, second = (pygame.image.tobytes(fonts.render(c, FACE, "black")[0], "RGBA") for c in pair)
    assert first != second  # two missing glyphs would be the same box


def left_to_right(line):
    return "".join(run[::-1] if how.right_to_left else run for how, run in fonts._runs(line))


@pytest.mark.parametrize(
    ("purpose", "in_a_browser"),
    [
        ("שלום 12", "12 םולש"),
        ("Pay \u20671\u200f0\u200f0\u200f9\u2069", "Pay 9001"),
        ("Pay 10\u200b09", "Pay 1009"),
        ("Pay אב 100 גד 200", "Pay 200 דג 100 בא"),
        ("אב 1,250.00 (12) 5%", "5% (12) 1,250.00 בא"),
        ("אב 12-34", "12-34 בא"),
        ("سحب 12-34", "34-12 بحس"),
    ],
)
def test_a_purpose_reads_as_it_does_in_a_browser(purpose, in_a_browser):
    assert left_to_right(purpose) == in_a_browser


@pytest.mark.parametrize(
    ("purpose", "last_line"),
    [("אבגדאבגדאבגד 12 34", "34 12"), ("Pay for it אבגד 12 34", "34 12")],
)
def test_a_wrapped_line_keeps_the_order_that_it_has_in_its_paragraph(purpose, last_line):
    room = fonts.width(purpose.removesuffix(" 12 34"), FACE) + 2
    assert left_to_right(fonts.fit(purpose, FACE, room, 100).lines[-1]) == last_line
