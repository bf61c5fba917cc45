"""Home Assistant's pages in Chromium."""

import json
import shutil
import time
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

from tests_ha.support import ROOT, WAIT_SECONDS

from .home import CLIENT_ID, URL

SCREENSHOTS = ROOT / "build/screenshots"


@asynccontextmanager
async def signed_in_page(home, microphone=None):
    """`microphone` is a WAV file, which the browser hears over and over."""
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    assert executable, "these tests need chromium on the PATH"
    expect.set_options(timeout=WAIT_SECONDS * 1000)
    expires = (time.time() + home.tokens["expires_in"]) * 1000
    tokens = home.tokens | {"hassUrl": URL, "clientId": CLIENT_ID, "expires": expires}
    storage = {"origin": URL, "localStorage": [{"name": "hassTokens", "value": json.dumps(tokens)}]}
    flags = ["--disable-gpu", "--disable-quic"]
    if microphone:
        flags += ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
        flags.append(f"--use-file-for-fake-audio-capture={microphone}")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=executable, args=flags)
        page = await browser.new_page(
            base_url=URL,
            storage_state={"origins": [storage]},
            viewport={"width": 1280, "height": 800},
            locale="en-US",
            reduced_motion="reduce",
            service_workers="block",
        )
        page.set_default_timeout(WAIT_SECONDS * 1000)
        page.on("pageerror", lambda error: print(f"In the browser: {error.stack or error}"))
        yield page
        await browser.close()


async def visit(page, path):
    """Go there as a link would, which spares the frontend a new start."""
    if not page.url.startswith(URL):
        await page.goto(path)
        return
    # A dialog closes by going back in the history, which would undo this visit.
    await page.wait_for_function("() => !history.state?.dialog")
    await page.evaluate("path => history.pushState(null, '', path)", path)
    await page.evaluate("dispatchEvent(new Event('location-changed'))")


async def see(page, text):
    await expect(page.get_by_text(text).filter(visible=True).first).to_be_visible()


async def press(page, name):
    await page.get_by_role("button", name=name, exact=True).filter(visible=True).last.click()


async def screenshot(page, name):
    await page.screenshot(path=SCREENSHOTS / f"{name}.png", animations="disabled")


async def fill(page, field, text):
    await page.locator(f'input[name="{field}"]').fill(text)
