import json

import pytest
from wyoming.user_event import UserEvent

from harness.mixing import pad
from harness.serving import detected, proof, wake_phrase
from harness.synthesis import speak

LAYER = {"phrases": [{"name": "porch", "text": "smart mirror"}]}


@pytest.fixture
async def server(start):
    """The protocol needs no model."""
    return await start(only="wake")


async def names(server):
    return [model.name for model in (await (await server.connect()).describe()).wake[0].models]


async def challenge(client, nonce="ab"):
    return (await client.call("hello", version=1, nonce=nonce))["nonce"], nonce


@pytest.mark.parametrize("request_name", ["configure", "check", "status"])
async def test_without_the_token_nothing_changes_and_nothing_is_read(
    server, data_dir, request_name
):
    client = await server.connect()
    await challenge(client)
    await client.send(UserEvent(f"eveflow.{request_name}", {"id": 1, "layer": LAYER}))
    assert (await client.error()).code == "unauthorized"
    assert await client.receive() is None
    assert server.services.engines.settings.layer is None
    assert not (data_dir / "settings.json").exists()


async def test_a_wrong_reflected_or_replayed_proof_is_refused(server):
    token = server.services.identity.token
    earlier = await server.connect()
    replayed = proof(token, "client", *await challenge(earlier))
    assert "proof" in await earlier.call("auth", proof=replayed)
    for make_proof in (
        lambda nonces: proof("guess", "client", *nonces),
        lambda nonces: proof(token, "server", *nonces),
        lambda _: replayed,
        lambda _: "é",
        lambda _: None,
    ):
        client = await server.connect()
        answer = await client.call("auth", proof=make_proof(await challenge(client)))
        assert answer["code"] == "unauthorized"
        assert await client.receive() is None


async def test_another_version_is_told_to_update(server):
    answer = await (await server.connect()).call("hello", version=2, nonce="ab")
    assert answer["code"] == "unsupported-version"
    assert "Update" in answer["text"]


async def test_other_programs_user_events_are_ignored(server):
    client = await server.connect()
    await client.send(UserEvent("doorbell", {"layer": None}))
    assert await client.sync() == []


async def test_the_token_is_in_no_log_line_and_no_reply(server, caplog):
    client = await server.control()
    await client.configure(["smart mirror"], ["Lamp"])
    await client.call("configure", id=2, layer=7)
    assert "Invalid settings" in caplog.text
    assert server.services.identity.token not in caplog.text + json.dumps(client.status)


@pytest.mark.parametrize(
    ("layer", "named"),
    [
        ({"phrases": [{"text": "no name"}]}, "name"),
        ({"phrases": [{"name": "a", "text": "a", "sensitivity": 2}]}, "sensitivity"),
        ({"phrases": [{"name": "a", "text": "a"}] * 101}, "limit of 100 phrases"),
        ({"hotwords": [{"text": "a"}] * 20_001}, "limit of 20000 hotwords"),
        ({"hotword_strength": float("nan")}, "hotword_strength"),
        ([], "dictionary"),
    ],
)
async def test_an_invalid_layer_is_refused_whole(server, layer, named):
    client = await server.control()
    await client.call("configure", id=1, layer=LAYER)
    result = await client.call("configure", id=2, layer=layer)
    assert (result["id"], result["error"]["code"]) == (2, "invalid-settings")
    assert named in result["error"]["text"]
    assert [phrase.name for phrase in server.services.engines.settings.phrases] == ["porch"]


async def test_an_unknown_request_leaves_the_connection_open(server):
    client = await server.control()
    assert (await client.call("dance", id="x"))["error"]["code"] == "unknown-request"
    assert await client.configure() is None


async def test_the_default_phrase_lasts_until_the_first_push(start, wake_model):
    server = await start(only="wake", wake_model=wake_model)
    assert await names(server) == ["hey_eve"]
    client = await server.control()
    await client.call("configure", id=1, layer=LAYER)
    await server.stop()

    server = await start(only="wake", wake_model=wake_model)
    assert await names(server) == ["porch"]
    await (await server.control()).call("configure", id=1, layer=None)
    assert await names(server) == []
    assert await (await server.connect()).detect(wake_phrase("hey eve")) == []


async def test_open_streams_follow_a_change(wake_server):
    client, stream = await wake_server.control(), await wake_server.connect()
    await stream.start_detecting()
    await client.wait_for_status(lambda status: status["wake"]["streams"] == 1)
    await client.configure(["smart mirror", {"name": "c", "text": "Computer", "enabled": False}])
    await stream.send_audio(wake_phrase("computer"))
    await stream.send_audio(wake_phrase("smart mirror"))
    assert detected(await stream.sync()) == ["smart_mirror"]

    await client.sync()
    [wake] = [wake for wake in client.wakes if wake["detected"]]
    assert wake["phrase"] == "smart mirror"
    assert wake["score"] >= wake["threshold"]
    stream.writer.close()
    await client.wait_for_status(lambda status: status["wake"]["streams"] == 0)


async def test_only_those_with_the_token_hear_of_wakes(wake_server):
    stranger = await wake_server.connect()
    await challenge(stranger)
    assert await (await wake_server.connect()).detect(wake_phrase("computer"))
    assert await stranger.sync() == []


async def test_a_refused_phrase_is_named_and_the_others_work(wake_server, caplog):
    client = await wake_server.control()
    forged = {"name": "x", "text": "{{ <b>\nERROR " + "🔥" * 600}
    assert await client.configure(["!!!", forged, "smart mirror"]) is None
    states = {report["name"]: report["state"] for report in client.status["wake"]["phrases"]}
    assert (states["!!!"], states["x"], states["smart_mirror"]) == ("refused", "refused", "ok")
    assert not [line for line in caplog.messages if "\n" in line]


async def test_a_phrase_can_be_checked_without_being_applied(wake_server):
    client = await wake_server.control()
    for text, state in (("smart mirror", "ok"), ("Hal", "weak"), ("!!!", "refused")):
        report = (await client.call("check", id=1, phrase={"text": text}))["report"]
        assert report["state"] == state
        assert bool(report["reason"]) == (state != "ok")
    assert await names(wake_server) == ["computer", "alexa", "jarvis"]


async def test_an_utterance_keeps_the_hotwords_that_it_began_with(asr_server):
    client, speaker = await asr_server.control(), await asr_server.connect()
    said = pad(speak("Turn on lamp two."), 0, 0.3)
    await client.configure(hotwords=["LAMP 2", "🔥", {"text": "Fan", "notes": "weight: x"}])
    assert client.status["asr"]["hotwords"] == 1
    assert {refusal["text"] for refusal in client.status["asr"]["refused"]} == {"🔥", "Fan"}

    await speaker.start_transcribing()
    await speaker.sync()
    await client.configure(hotwords=["Lamp_2"])
    await speaker.send_audio(said)
    assert "LAMP 2" in await speaker.transcript()
    assert "Lamp_2" in await speaker.transcribe(said)
    await client.wait_for_status(lambda status: status["asr"]["transcription_ms"] is not None)


async def test_a_layer_that_cannot_be_stored_applies_and_is_reported(server, data_dir):
    client = await server.control()
    (data_dir / "settings.new").mkdir()
    error = (await client.call("configure", id=1, layer=LAYER))["error"]
    assert error["code"] == "storage"
    assert [report["name"] for report in client.status["wake"]["phrases"]] == ["porch"]
    (data_dir / "settings.new").rmdir()
    assert (await client.call("configure", id=2, layer=LAYER))["error"] is None
    assert "porch" in (data_dir / "settings.json").read_text()
