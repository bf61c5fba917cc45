import time

from wyoming.asr import Transcribe
from wyoming.wake import Detect

from wyoming_eveflow.server.net.limited_log import LimitedLog


async def test_a_clients_mistakes_flood_neither_the_log_nor_control(wake_server, caplog):
    control, client = await wake_server.control(), await wake_server.connect()
    caplog.clear()
    began = time.monotonic()
    for number in range(300):
        await client.send(Detect([f"{number} {'x' * 1000}"]), Transcribe())
    assert len(await client.sync()) == 300
    assert len(caplog.messages) == 20
    assert max(map(len, caplog.messages)) < 600
    assert len(await control.sync()) <= 1 + 10 * (time.monotonic() - began)


def test_the_lines_left_out_are_counted_and_hide_no_other_kind(caplog, monkeypatch):
    now = 0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    log = LimitedLog()
    for _ in range(25):
        log.warning("busy", "Busy")
    log.warning("timeout", "Too slow")
    now = 601
    log.warning("busy", "Busy")
    assert caplog.messages[9:] == [
        "Busy (more lines like this are left out for a while)",
        "Too slow",
        "Busy (15 lines like this were left out)",
    ]
