import pytest
from pyhanko.pdf_utils import generic
from pyhanko.sign import fields

from kiosk import documents
from kiosk.documents import DocumentError, forms, preparing
from tests.documents import samples
from tests.documents.samples import form, letter, picture, signed, signed_elsewhere, with_entries

SCRIPT = {"/S": "/JavaScript", "/JS": "this.getField('amount').value = 9000"}
LOCK_ALL = fields.FieldMDPSpec(fields.FieldMDPAction.ALL)


def certified(pdf, permission):
    return signed_elsewhere(pdf, certify=True, docmdp_permissions=permission)


def encrypted(password):
    from reportlab.lib.pdfencrypt import StandardEncryption

    return letter(encrypt=StandardEncryption(password, ownerPassword="owner"))


def scrambled():
    def change(writer):
        page = writer.find_page_for_modification(0)[0].get_object()
        stream = generic.StreamObject(samples.value({"/Filter": "/FlateDecode"}), None, b"rubbish")
        page["/Contents"] = writer.add_object(stream)
        writer.update_container(page)

    return samples.edited(letter(), change)


REFUSED = {
    "empty": (bytes, "empty"),
    "a picture": (lambda: b"\x89PNG....", "not a PDF"),
    "cut short": (lambda: letter()[:900], "damaged"),
    "no ending": (lambda: letter()[:-30], "damaged"),
    "scrambled page": (scrambled, "damaged on page 1"),
    "password": (lambda: encrypted("secret"), "encrypted"),
    "restrictions": (lambda: encrypted(""), "encrypted"),
    "bytes": (lambda: letter() + bytes(documents.MAX_PDF_BYTES), "25 MiB"),
    "pages": (lambda: letter(201, 0), "201 pages"),
    "page size": (lambda: with_entries(letter(), "page", MediaBox=[0, 0, 90000, 90000]), "inches"),
    "certified": (lambda: certified(letter(), fields.MDPPerm.NO_CHANGES), "locked"),
    "certified, no field": (lambda: certified(letter(), fields.MDPPerm.FILL_FORMS), "locked"),
    "fields locked": (
        lambda: signed_elsewhere(
            samples.with_fields(letter(), "a", "b", field_mdp_spec=LOCK_ALL), "a"
        ),
        "locked",
    ),
    "broken signature": (lambda: signed_elsewhere(form()).replace(b"(100)", b"(900)"), "broken"),
    "changed since sealed": (
        lambda: with_entries(signed(letter()), "page", Rotate=90),
        "changed after it was sealed",
    ),
    "dynamic XFA": (lambda: with_entries(form(), "root", NeedsRendering=True), "XFA"),
    "hidden layer": (
        lambda: with_entries(letter(), "root", OCProperties={"/D": {"/OFF": [{"/Type": "/OCG"}]}}),
        "layers",
    ),
    "only printed": (lambda: with_entries(form(), "amount", F=36), "cannot show"),
    "no font": (lambda: with_entries(form(), "holder", V="山田"), "'holder' does not show"),
    "stale and signed": (
        lambda: signed_elsewhere(with_entries(form(), "amount", V="9000")),
        "break its signatures",
    ),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_its_cause(case):
    make, cause = REFUSED[case]
    with pytest.raises(DocumentError, match=cause):
        documents.prepare(make())


def test_a_sound_pdf_is_left_as_it_is():
    upload = samples.with_fields(form(), "first", "second")
    document = documents.prepare(upload)
    assert document.pdf == upload
    assert document.page_sizes == (pytest.approx((595.3, 841.9), abs=0.1),)
    assert [place.field for place in document.fields] == ["first", "second"]
    assert documents.prepare(once := signed(upload)).pdf == once
    assert documents.prepare(once).seals == 1


@pytest.mark.parametrize("appearance", [{}, {"AP": None}], ids=["stale", "missing"])
@pytest.mark.parametrize("flag", [True, None])
def test_a_field_shows_its_value_before_and_after_sealing(appearance, flag, tmp_path):
    upload = with_entries(form(), "amount", V="9000 zł", **appearance)
    upload = with_entries(upload, "form", NeedAppearances=flag)
    shown = documents.prepare(upload).pdf
    sealed = signed(shown)
    assert shown.startswith(upload)
    assert documents.prepare(sealed).pdf == sealed
    assert (picture(shown)[:400] == picture(sealed)[:400]).all()
    assert (picture(shown) != picture(form())).any()
    text = samples.poppler("pdftotext", sealed, tmp_path, "-")
    assert "9000 zł" in text
    assert "100\n" not in text


def test_fields_that_lost_their_form_are_shown():
    whole = samples.with_fields(form(), "holder 1")
    document = documents.prepare(with_entries(whole, "root", AcroForm=None))
    assert (picture(document.pdf) == picture(whole)).all()
    assert [place.field for place in document.fields] == ["holder 1"]


def test_faulty_metadata_is_no_obstacle():
    xmp = samples.value({"/Type": "/Metadata", "/Subtype": "/XML"})

    def change(writer):
        writer.root["/Metadata"] = writer.add_object(generic.StreamObject(xmp, b"<x"))
        writer.update_root()

    pdf = documents.prepare(samples.edited(letter(), change)).pdf
    assert documents.check(signed(pdf), samples.PUBLIC_KEY)[0].trusted


def test_a_tick_follows_the_value():
    ticked = with_entries(form(), "agreed", V="/Yes", AS="/Yes")
    stale = with_entries(form(), "agreed", V="/Yes")
    assert (picture(stale) != picture(ticked)).any()
    assert (picture(documents.prepare(stale).pdf) == picture(ticked)).all()


def test_a_formatted_number_keeps_its_appearance():
    upload = with_entries(form(), "amount", V="100.00", AA={"/F": SCRIPT})
    assert (picture(documents.prepare(upload).pdf) == picture(form())).all()


def test_scripts_and_xfa_are_removed():
    upload = with_entries(form(), "root", OpenAction=SCRIPT, Names={"/JavaScript": {"/Names": []}})
    upload = with_entries(with_entries(upload, "form", XFA=["x"]), "amount", AA={"/C": SCRIPT})

    def look(writer):
        root = writer.root
        assert "/OpenAction" not in root
        assert "/JavaScript" not in root["/Names"]
        assert "/XFA" not in root["/AcroForm"]
        assert all("/AA" not in field.get_object() for field in root["/AcroForm"]["/Fields"])

    samples.edited(documents.prepare(upload).pdf, look)


def test_a_certified_form_is_signed_in_its_own_field():
    upload = certified(samples.with_fields(letter(), "holder"), fields.MDPPerm.FILL_FORMS)
    seals = documents.check(signed(documents.prepare(upload).pdf), samples.PUBLIC_KEY)
    assert [(seal.field, seal.trusted) for seal in seals] == [("Notary", False), ("holder", True)]


def test_signing_a_field_sets_its_lock():
    once = signed(samples.with_fields(letter(), "a", "b", field_mdp_spec=LOCK_ALL))
    assert b"/FieldMDP" in once
    with pytest.raises(DocumentError, match="locked"):
        documents.find_place(once)


def test_fields_past_the_limit_are_not_parsed(monkeypatch):
    seen, is_shown = [], forms._is_shown_field
    monkeypatch.setattr(forms, "MAX_FIELDS", 4)
    assert preparing.prepare(form()).pdf
    monkeypatch.setattr(forms, "MAX_FIELDS", 1)
    monkeypatch.setattr(forms, "_is_shown_field", lambda it: seen.append(it) or is_shown(it))
    with pytest.raises(DocumentError, match="more form fields than the limit of 1"):
        preparing.prepare(form())
    assert len(seen) == 2
