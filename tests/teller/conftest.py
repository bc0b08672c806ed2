import shutil
import time

import pytest

from kiosk.counter.counter import throwaway_counter
from kiosk.settings import Settings
from tests.counter.rig import Clock
from tests.teller.rig import Branch, serving

# The page would give up on a call after some seconds of real time.
NO_TIME_LIMIT = "AbortSignal.timeout = () => new AbortController().signal"
# Chromium starts processes for these with every window, which doubles the cost of a test.
UNUSED_FEATURES = [
    *("InitialWebUI", "PreloadTopChromeWebUI", "SpareRendererForSitePerProcess"),
    *("WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "WebUIOmniboxPopup", "WebUIReloadButton"),
    # This list replaces Playwright's own, of which these call other hosts or delay input.
    *("AimEnabled", "HttpsUpgrades", "MediaRouter", "NetworkTimeServiceQuerying"),
    *("OptimizationHints", "PaintHolding", "PreconnectToSearch"),
]


@pytest.fixture
def settings():
    return Settings()


@pytest.fixture
def branch(settings):
    """A server on loopback, with one enrolled person and a counter that is ready."""
    clock = Clock(time.time())
    with throwaway_counter(settings, clock) as counter, serving(counter) as url:
        branch = Branch(counter, url, clock)
        with branch.teller, branch.admin, branch.stranger:
            yield branch


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=[f"--disable-features={','.join(UNUSED_FEATURES)}"]
        )


@pytest.fixture
def page(browser):
    yield from _watched_page(browser)


@pytest.fixture
def other_page(browser):
    """A second teller's browser, which shares no storage with the first."""
    yield from _watched_page(browser)


def _watched_page(browser):
    """Fails the test if a script throws, or anything is blocked or asked of another host."""
    page, faults = browser.new_page(viewport={"width": 1366, "height": 640}), []
    page.set_default_timeout(60_000)
    page.add_init_script(NO_TIME_LIMIT)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    local = ("http://127.0.0.1:", "blob:", "data:")
    page.on("request", lambda sent: sent.url.startswith(local) or faults.append(sent.url))
    yield page
    page.close()
    assert not faults
