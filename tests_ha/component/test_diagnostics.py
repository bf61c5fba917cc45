import json
import logging

from pytest_homeassistant_custom_component.components.diagnostics import (
    get_diagnostics_for_config_entry,
)

from .common import HOTWORDS, call, from_supervisor, start_flow, submit


async def test_diagnostics_hold_nothing_private(hass, hass_client, server, entry):
    await call(hass, "add_item", HOTWORDS, item="Siobhan", description="weight: shivawn")

    diagnostics = await get_diagnostics_for_config_entry(hass, hass_client, entry)

    assert diagnostics["phrases"][0]["text"] == "hey eve"
    assert diagnostics["status"]["asr"]["refused"][0]["code"] == "invalid-hotword"
    assert diagnostics["entry"]["host"] == "**REDACTED**"
    for private in (server.token, "Siobhan", "shivawn"):
        assert private not in json.dumps(diagnostics)


async def test_debug_logs_never_hold_the_token(hass, server, caplog):
    caplog.set_level(logging.DEBUG)
    # The test plugin logs whatever would be written to disk.
    logging.getLogger("pytest_homeassistant_custom_component").setLevel(logging.INFO)

    await submit(hass, await start_flow(hass), **server.login | {"port": 1})
    flow = await start_flow(hass, "hassio", from_supervisor(server))
    entry = (await submit(hass, await submit(hass, flow)))["result"]
    await hass.config_entries.async_remove(entry.entry_id)

    assert "custom_components.eveflow" in caplog.text
    assert server.token not in caplog.text + server.log
