from functools import partial

import pytest
from homeassistant.components.wyoming import data as wyoming_data
from homeassistant.components.wyoming.data import load_wyoming_info
from homeassistant.setup import async_setup_component

# Before Home Assistant's test plugin puts its own package of that name first.
from custom_components.eveflow import coordinator
from tests_ha.support import Server, keyword_model, only_wake

from .common import set_up


@pytest.fixture(autouse=True)
async def _home_assistant(hass, enable_custom_integrations, socket_enabled):
    assert await async_setup_component(hass, "homeassistant", {})
    yield
    for domain in ("eveflow", "wyoming"):
        for entry in hass.config_entries.async_entries(domain):
            await hass.config_entries.async_unload(entry.entry_id)


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr(coordinator, "PUSH_COOLDOWN", 0.1)
    monkeypatch.setattr(coordinator, "FIRST_RETRY_DELAY", 0.1)
    monkeypatch.setattr(coordinator, "MAX_RETRY_DELAY", 0.2)
    # Or a Wyoming entry would take 8 s to find its server gone.
    monkeypatch.setattr(wyoming_data, "load_wyoming_info", partial(load_wyoming_info, retry_wait=0))


@pytest.fixture(scope="session")
def wake_model():
    """The arguments that give a server the keyword model."""
    if not keyword_model():
        pytest.skip("no keyword model: it can't be downloaded, and EVEFLOW_WAKE_MODEL isn't set")
    return keyword_model()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """Both halves. Tests share it, since Parakeet takes a while to load."""
    with Server(tmp_path_factory.mktemp("server"), "--debug", *keyword_model()) as server:
        yield server


@pytest.fixture
def wake_server(tmp_path):
    """A server of the test's own, which it may stop or wipe."""
    with Server(tmp_path / "wake", *only_wake()) as server:
        yield server


@pytest.fixture
async def entry(hass, server):
    return await set_up(hass, server)


@pytest.fixture
async def wake_entry(hass, wake_server):
    return await set_up(hass, wake_server)
