"""A card reader types into the ID field, wherever the teller last clicked in it."""

import pytest
from playwright.sync_api import expect

from tests.teller.rig import ID, PURPOSE


@pytest.mark.parametrize(("last_id", "standing"), [(ID, "Ready"), ("777", "Not enrolled")])
def test_a_click_and_a_scan_replace_the_last_customers_id(page, branch, last_id, standing):
    branch.sign_in(page)
    page.keyboard.type(f"{last_id}\n")
    expect(page.locator("#standing")).to_contain_text(standing)
    page.keyboard.type(f"{PURPOSE}\n")
    field = page.get_by_label("Customer ID")
    field.click()
    page.keyboard.type("2002")
    expect(field).to_have_value("2002")


def test_a_mistyped_id_can_be_corrected_with_the_mouse(page, branch):
    branch.sign_in(page)
    page.keyboard.type(ID[:-1])
    expect(page.locator("#standing")).to_contain_text("Not enrolled")
    field = page.get_by_label("Customer ID")
    field.click()
    page.keyboard.type(ID[-1])
    expect(field).to_have_value(ID)
