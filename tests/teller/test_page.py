import re

from playwright.sync_api import expect

from tests.teller.rig import ID, NAME, PURPOSE, by_another, headline, signed

MARKUP = '<img src=x onerror="document.title=1"> & <b>co</b>'


def test_signing_in_needs_one_s_own_token_and_ends_when_it_is_revoked(page, branch):
    page.goto(branch.url)
    for token, cause in (("wröng", "unknown or revoked"), (branch.tokens["Admin 1"], "another")):
        page.get_by_label("Name").fill("Teller 1")
        page.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(cause)
    branch.sign_in(page)
    page.reload()
    expect(page.get_by_text("Teller 1 (teller)")).to_be_visible()
    branch.counter.tokens.revoke("Teller 1", by="test")
    expect(page.get_by_label("Token")).to_be_visible()


def test_a_request_by_keyboard_alone_keeps_names_and_purposes_as_text(page, branch):
    branch.enrol("<i>7/1</i>", MARKUP, seed=2)
    branch.sign_in(page)
    page.keyboard.type("<i>7/1</i")
    expect(page.locator("#standing")).to_contain_text("Not enrolled")
    page.keyboard.type(">\n")
    expect(page.locator("#standing")).to_contain_text(f"Ready {MARKUP}")
    page.keyboard.type(f"{MARKUP}\n")
    expect(headline(page)).to_have_text("Waiting")
    branch.answer(by_another(5))
    expect(headline(page)).to_have_text("Accepted")
    expect(page.get_by_role("definition").filter(has_text=MARKUP)).to_have_count(2)
    expect(page.locator("main i, main b, img[src=x]")).to_have_count(0)
    page.get_by_label("Customer ID").fill(ID)
    expect(headline(page)).to_have_text("No visit is open")


def test_a_busy_counter_is_reported_and_a_request_can_be_cancelled(page, branch):
    branch.sign_in(page)
    page.get_by_label("Customer ID").fill(ID)
    for _ in range(2):
        page.get_by_label("What is being signed").fill(PURPOSE)
        page.get_by_role("button", name="Send").click()
        expect(headline(page)).to_have_text("Waiting")
    expect(page.get_by_role("alert")).to_contain_text("is busy")
    page.get_by_role("button", name="Cancel the request").click()
    expect(headline(page)).to_have_text("Cancelled")
    assert branch.counter.requests.waiting() is None


def test_see_staff_shows_both_signatures_and_takes_a_decision_and_an_unlock(page, branch):
    branch.sign_in(page, "Admin 1")
    branch.walk_up(*map(by_another, range(3)))
    expect(headline(page)).to_have_text("Needs your decision")
    expect(page.get_by_alt_text("reference beside")).to_have_js_property("naturalWidth", 1200)
    expect(page.get_by_role("list", name="Reasons")).to_contain_text(re.compile(r"\w"))
    expect(page.get_by_text(NAME)).to_be_visible()

    # Another customer must not take the panel from under the teller's hand.
    branch.walk_up(signed(5), person_id="mistyped")
    expect(page.get_by_role("button", name="Unknown ID")).to_be_visible()
    page.get_by_role("button", name="Accept", exact=True).click()
    expect(headline(page)).to_have_text("Accepted by staff")
    decided = branch.counter.visits.recent()[0]
    assert (decided.person_id, decided.decided_by) == (ID, "Admin 1")

    page.get_by_label("Customer ID").fill(ID)
    expect(page.locator("#standing")).to_contain_text("Locked for 5 min")
    page.get_by_role("button", name="Unlock").click()
    expect(page.locator("#standing")).to_contain_text("Ready")


def test_the_openapi_page_calls_the_api_with_nothing_from_elsewhere(page, branch):
    page.goto(f"{branch.url}/docs")
    page.get_by_role("button", name="Authorize").first.click()
    page.get_by_label("auth-bearer-value").fill(branch.tokens["Teller 1"])
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Close", exact=True).last.click()
    page.get_by_text("Who Am I").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("Teller 1")
