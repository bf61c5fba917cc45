"""One home for all tests, since it is slow to start. Its owner adds Eveflow in the browser."""

import asyncio

import pytest

from tests_ha.support import Server, keyword_model

from .browser import fill, press, screenshot, see, signed_in_page, visit
from .home import running_home
from .voice import voice_of


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with Server(folder, "--debug", *keyword_model(), host="0.0.0.0") as server:
        yield server


@pytest.fixture(scope="session")
async def new_home(tmp_path_factory):
    async with running_home(tmp_path_factory.mktemp("home")) as home, voice_of(home):
        yield home


@pytest.fixture(scope="session")
async def tab(new_home):
    async with signed_in_page(new_home) as page:
        yield page


@pytest.fixture
async def page(tab, request):
    failures = request.session.testsfailed
    yield tab
    if request.session.testsfailed > failures:
        await screenshot(tab, f"failed-{request.node.name}")
        await tab.goto("about:blank")  # An open dialog would fail the next test too.


@pytest.fixture(scope="session")
async def set_up_home(server, new_home, tab):
    page = tab
    await visit(page, "/config/integrations/dashboard")
    discovered = page.locator("ha-config-flow-card").filter(has_text="Eveflow (")
    await discovered.get_by_role("button", name="Add").click()

    await fill(page, "token", "wrong")
    await press(page, "Submit")
    await see(page, "doesn't accept the token")
    await screenshot(page, "set-up-token")
    assert server.layer == {}

    await fill(page, "token", await asyncio.to_thread(server.print_token))
    await press(page, "Submit")
    await see(page, "Add a voice assistant?")
    await press(page, "Submit")
    await see(page, "is ready")
    await screenshot(page, "set-up-done")
    await press(page, "Skip and finish")
    await see(page, "Add wake phrase")
    return new_home


@pytest.fixture
async def home(set_up_home, server):
    """Every test also shows that the logs hold neither a fault of ours nor the token."""
    home = set_up_home
    starts = len(home.log), len(server.log)
    yield home
    print(home.log[starts[0] :], server.log[starts[1] :], sep="\n")
    # Tracebacks, and Home Assistant's reports of blocking calls and deprecations, name the file.
    assert "custom_components/eveflow" not in home.log
    assert "was used from eveflow" not in home.log
    assert "Traceback" not in server.log
    assert server.token not in home.log + server.log
