"""Which engine hears a phrase, and what happens while a model is missing."""

import threading

import pytest
from wyoming.audio import AudioStop
from wyoming.wake import Detect

from harness.scoring import words
from harness.serving import detected, wake_phrase
from harness.synthesis import speak
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.errors import ModelError
from wyoming_eveflow.server import app, engines


@pytest.fixture
def no_models(tmp_path, monkeypatch):
    """A data folder into which the keyword model can't be downloaded."""
    monkeypatch.setattr(engines, "_FIRST_RETRY_SECONDS", 0.02)
    return tmp_path / "empty"


def engines_of(status):
    return {report["name"]: report["engine"] for report in status["wake"]["phrases"]}


async def test_info_lists_both_halves(start, wake_model):
    server = await start(wake_model=wake_model, wake=("Hey, Zoë!|hey zoey", "!!!"))
    info = await (await server.connect()).describe()
    [asr], [wake] = info.asr, info.wake
    assert asr.requires_external_vad
    assert len(asr.models[0].languages) == 25
    assert [(model.name, model.phrase) for model in wake.models] == [("hey_zoe", "Hey Zoë")]


async def test_a_phrases_language_chooses_its_engine(start, wake_model, caplog):
    server = await start(wake_model=wake_model, wake=("привет дом",), language="ru")
    client = await server.control()
    await client.configure([{"name": "english", "text": "computer", "language": "en-GB"}])
    assert engines_of(client.status) == {"english": "direct", "привет_дом": "parakeet"}
    assert "Listening for 'привет дом' as 'привет_дом' (parakeet engine)" in caplog.text


async def test_parakeet_stands_in_for_a_keyword_model_that_cannot_be_had(start, no_models, caplog):
    server = await start(data_dir=no_models, wake=("computer",))
    status = (await server.control()).status
    assert engines_of(status) == {"computer": "parakeet"}
    assert "--wake-model" in status["wake"]["problem"]
    assert await (await server.connect()).detect(wake_phrase("computer")) == ["computer"]
    assert caplog.text.count("Can't get the keyword model") == 1


async def test_an_open_stream_wakes_once_the_model_has_arrived(start, no_models, wake_model):
    folder = no_models / "keyword"
    server = await start(data_dir=no_models, wake_model=folder, wake_engine="direct")
    control, client = await server.control(), await server.connect()
    await control.configure(["computer"])
    assert not control.status["wake"]["available"]
    await client.send(Detect(), AudioStop())
    assert (await client.error()).code == "model-unavailable"
    await client.start_detecting()
    assert await client.send_in_step(wake_phrase("computer"), SAMPLE_RATE) == []

    folder.symlink_to(wake_model)
    await control.wait_for_status(lambda status: status["wake"]["available"])
    assert control.status["wake"]["problem"] is None
    await client.send_audio(wake_phrase("computer"))
    assert detected(await client.sync()) == ["computer"]


async def test_a_satellite_that_comes_during_the_download_needs_no_restart(
    start, wake_model, monkeypatch, recognizer
):
    downloaded = threading.Event()
    monkeypatch.setattr(app, "_USUAL_START_SECONDS", 0)
    monkeypatch.setattr(engines, "load_recognizer", lambda *_: downloaded.wait(60) and recognizer)
    options = {"asr_model": engines.DEFAULT_ASR_MODEL, "wake_model": wake_model}
    server = await start(logged="Listening on", wake=("computer",), **options)
    control, satellite = await server.control(), await server.connect()
    assert (control.status["asr"]["loading"], control.status["asr"]["problem"]) == (True, None)
    await satellite.send(AudioStop())
    assert "still being prepared" in (await satellite.error()).text
    await satellite.start_detecting(["computer"])
    assert await satellite.send_in_step(wake_phrase("computer"), SAMPLE_RATE) == []

    downloaded.set()
    await control.wait_for_status(lambda status: status["wake"]["available"])
    await satellite.send_audio(wake_phrase("computer"))
    assert detected(await satellite.sync()) == ["computer"]


async def test_speech_to_text_is_tried_again(start, no_models, monkeypatch, recognizer):
    def offline(*_):
        raise ModelError("The network is down")

    monkeypatch.setattr(engines, "load_recognizer", offline)
    server = await start(data_dir=no_models, only="asr", asr_model=engines.DEFAULT_ASR_MODEL)
    control, client = await server.control(), await server.connect()
    assert control.status["asr"]["problem"] == "The network is down"
    assert len((await client.describe()).asr[0].models[0].languages) == 25
    await client.start_transcribing()
    assert (await client.error()).code == "model-unavailable"

    monkeypatch.setattr(engines, "load_recognizer", lambda *_: recognizer)
    await control.wait_for_status(lambda status: status["asr"]["available"])
    assert words(await client.transcribe(speak("Stop."), language="en")) == "stop"
