"""The real wyoming-satellite, started as the manual says, with a file for its microphone."""

import shlex
import sys
import tempfile

from wyoming.event import Event

from harness.corpus import clips
from harness.mixing import pad
from harness.serving import connect, pcm, serve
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


async def test_it_wakes_through_us_and_wakes_again(data_dir, wake_model, tmp_path):
    recorded = [clip.samples for clip in clips("wake") if clip.text == "computer"][:5]
    audio = tmp_path / "microphone.raw"
    speech = [pad(samples, 1, 1) for samples in recorded] or [said_by_each_voice("computer")]
    audio.write_bytes(b"".join(map(pcm, speech)))
    heard = tmp_path / "heard"
    run(ROOT / "script/setup", "satellite")
    flags = ("--only", "wake", "--wake-model", wake_model, "--wake", "computer", "--wake", "alexa")

    with serve(data_dir, *flags) as server, tempfile.TemporaryDirectory() as short_path:
        uri = f"unix://{short_path}/satellite"
        _, *arguments = shlex.split(example("wyoming_satellite"))
        for flag, value in {
            "--uri": uri,
            "--wake-uri": server.uri,
            "--mic-command": shlex.join([sys.executable, "-c", MICROPHONE, str(audio)]),
            "--snd-command": "cat",
        }.items():
            arguments[arguments.index(flag) + 1] = value
        arguments += ["--detection-command", shlex.join(["tee", "-a", str(heard)]), "--debug"]

        with running([ROOT / ".venv-satellite/bin/python", *arguments], tmp_path) as satellite:
            satellite.wait_for_log("Streaming audio|Connected to wake service")
            async with connect(uri) as home_assistant:
                for go_back_to_sleep in (Event("run-satellite"), Event("transcript", {"text": ""})):
                    await home_assistant.send(go_back_to_sleep)
                    while (event := await home_assistant.receive()).type != "run-pipeline":
                        pass
                    assert event.data["start_stage"] == "asr"
                    assert (await home_assistant.receive()).type == "audio-chunk"

    assert heard.read_text().startswith("computer")
    assert "Traceback" not in server.log
