"""The real wyoming-satellite, started as the manual says, with a file for its microphone."""

import asyncio
import shlex
import sys
import tempfile
from contextlib import asynccontextmanager

from wyoming.event import Event

from harness.corpus import clips
from harness.mixing import pad
from harness.scoring import words
from harness.serving import connect, pcm, serve, until, wake_phrase
from tests.asr.scenes import COMMAND, said, with_television
from tests.manual import ROOT, example, run, running, said_by_each_voice

# Plays a file of raw audio again and again, at twice its pace.
MICROPHONE = """
import sys, time
audio = open(sys.argv[1], "rb").read()
while True:
    for start in range(0, len(audio), 3200):
        sys.stdout.buffer.write(audio[start : start + 3200])
        sys.stdout.flush()
        time.sleep(0.05)
"""
# Plays each file at its own pace as soon as it exists, and silence otherwise.
PATIENT_MICROPHONE = """
import itertools, os, sys, time
def chunks(path):
    audio = open(path, "rb").read()
    return [audio[start : start + 1024] for start in range(0, len(audio), 1024)]
def audio():
    for path in sys.argv[1:]:
        while not os.path.exists(path):
            yield bytes(1024)
        yield from chunks(path)
    yield from itertools.repeat(bytes(1024))
for chunk in audio():
    sys.stdout.buffer.write(chunk)
    sys.stdout.flush()
    time.sleep(len(chunk) / 32000)
"""


@asynccontextmanager
async def satellite_of(server, folder, microphone, *extra_arguments):
    """The satellite, and Home Assistant's connection to it."""
    await asyncio.to_thread(run, ROOT / "script/setup", "satellite")
    with tempfile.TemporaryDirectory() as short_path:
        uri = f"unix://{short_path}/satellite"
        _, *arguments = shlex.split(example("wyoming_satellite"))
        for flag, value in {
            "--uri": uri,
            "--wake-uri": server.uri,
            "--mic-command": shlex.join([sys.executable, "-c", *map(str, microphone)]),
            "--snd-command": "cat",
        }.items():
            arguments[arguments.index(flag) + 1] = value
        command = [ROOT / ".venv-satellite/bin/python", *arguments, *extra_arguments, "--debug"]
        with running(command, folder) as satellite:
            satellite.wait_for_log("Streaming audio|Connected to wake service")
            async with connect(uri) as home_assistant:
                yield satellite, home_assistant


async def woken(home_assistant):
    while (event := await home_assistant.receive()).type != "run-pipeline":
        pass
    assert event.data["start_stage"] == "asr"


async def test_it_wakes_through_us_and_wakes_again(data_dir, wake_model, tmp_path):
    recorded = [clip.samples for clip in clips("wake") if clip.text == "computer"][:5]
    audio, heard = tmp_path / "microphone.raw", tmp_path / "heard"
    speech = [pad(samples, 1, 1) for samples in recorded] or [said_by_each_voice("computer")]
    audio.write_bytes(b"".join(map(pcm, speech)))
    flags = ("--only", "wake", "--wake-model", wake_model, "--wake", "computer", "--wake", "alexa")
    note = ("--detection-command", shlex.join(["tee", "-a", str(heard)]))

    with serve(data_dir, *flags) as server:
        async with satellite_of(server, tmp_path, (MICROPHONE, audio), *note) as (
            _,
            home_assistant,
        ):
            for go_back_to_sleep in (Event("run-satellite"), Event("transcript", {"text": ""})):
                await home_assistant.send(go_back_to_sleep)
                await woken(home_assistant)
                assert (await home_assistant.receive()).type == "audio-chunk"

    assert heard.read_text().startswith("computer")
    assert "Traceback" not in server.log


async def test_it_stops_streaming_when_we_end_its_command(data_dir, wake_model, tmp_path):
    """The test passes events on as Home Assistant does, and so never sends `audio-stop`."""
    phrase, command = tmp_path / "phrase.raw", tmp_path / "command.raw"
    flags = ("--wake-model", wake_model, "--wake", "computer", "--end-of-command", "server")

    def play(path, samples):
        path.with_suffix(".partial").write_bytes(pcm(samples))
        path.with_suffix(".partial").rename(path)

    async def pass_audio_on(home_assistant, stt):
        while event := await home_assistant.receive():
            if event.type == "audio-chunk":
                await stt.send(event)

    with serve(data_dir, *flags) as server:
        started = satellite_of(server, tmp_path, (PATIENT_MICROPHONE, phrase, command))
        async with started as (satellite, home_assistant), server.connect() as stt:
            assert (await stt.describe()).asr[0].requires_external_vad is False
            await home_assistant.send(Event("run-satellite"))
            await until(lambda: "Waiting for wake word" in satellite.log)
            play(phrase, wake_phrase("computer"))
            await woken(home_assistant)
            play(command, with_television(said(COMMAND), 0.3))
            await stt.start_transcribing(language="en")
            passing = asyncio.create_task(pass_audio_on(home_assistant, stt))
            text = await stt.text()
            passing.cancel()
            assert words(text) == words(COMMAND)
            waits = satellite.log.count("Waiting for wake word")
            await home_assistant.send(Event("transcript", {"text": text}))
            await until(lambda: satellite.log.count("Waiting for wake word") > waits)

    assert "Traceback" not in server.log
