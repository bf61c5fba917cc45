import asyncio
from unittest.mock import patch

import numpy as np
import pytest
import soxr
from wyoming.asr import Transcribe
from wyoming.audio import AudioChunk, AudioStart, AudioStop

from harness.mixing import hiss, pad, silence
from harness.scoring import words
from harness.serving import until
from harness.synthesis import VOICES, speak
from wyoming_eveflow.audio import SAMPLE_RATE

COMMAND = "turn on the light"


@pytest.fixture(scope="module")
def command():
    return speak("Turn on the light.")


@pytest.fixture
async def client(asr_server):
    return await asr_server.connect()


@pytest.mark.parametrize(
    ("rate", "width", "channels"), [(8000, 2, 1), (22050, 1, 1), (44100, 3, 2), (48000, 4, 2)]
)
async def test_any_format_in_chunks_that_split_samples(client, command, rate, width, channels):
    samples = soxr.resample(command, SAMPLE_RATE, rate).astype(float).repeat(channels)
    whole = np.round(samples * 2 ** (8 * width - 1)).astype("<i4")
    pcm = whole.view(np.uint8).reshape(-1, 4)[:, :width].tobytes()
    await client.send(Transcribe())  # and no audio-start
    for start in range(0, len(pcm), 1001):
        await client.send(AudioChunk(rate, width, channels, pcm[start : start + 1001]))
    assert words(await client.transcript()) == COMMAND


async def test_bare_audio_is_transcribed(client, command):
    await client.send_audio(command, chunk=len(command))
    assert words(await client.transcript()) == COMMAND


async def test_no_speech_gives_an_empty_transcript_with_no_inference(asr_server, client):
    for samples in (silence(0), silence(0.01), silence(2), hiss(2)):
        assert await client.transcribe(samples) == ""
    assert await client.transcript() == ""
    assert not asr_server.recognizer.begun


async def test_the_answer_carries_the_context_and_language(client):
    await client.send(Transcribe(language="en_US", context={"room": ["a"]}), AudioStop())
    assert (await client.receive()).data == {
        "text": "",
        "language": "en",
        "context": {"room": ["a"]},
    }


async def test_an_unknown_language_fails_only_that_request(client, command):
    await client.start_transcribing(language="ja")
    await client.send_audio(command)
    await client.send(AudioStop())
    error = await client.error()
    assert error.code == "unsupported-language"
    assert "'ja'" in error.text
    assert words(await client.transcribe(command)) == COMMAND


async def test_a_requests_names_last_for_that_request(client):
    said = speak("Turn on lamp two.")
    assert "LAMP 2" in await client.transcribe(said, transcript_names=["LAMP 2"])
    assert "LAMP_2" in await client.transcribe(said, transcript_terms=["LAMP_2"])
    assert "LAMP" not in await client.transcribe(said)


async def test_rooms_that_speak_at_once_each_get_their_own_words(asr_server):
    texts = [COMMAND, "what time is it", "stop the music", "close the window"]
    clients = [await asr_server.connect() for _ in texts]
    requests = (
        c.transcribe(speak(f"{t.capitalize()}.")) for c, t in zip(clients, texts, strict=True)
    )
    assert [words(text) for text in await asyncio.gather(*requests)] == texts


async def test_the_work_is_done_in_the_silence_but_the_answer_waits(asr_server, client, command):
    await client.start_transcribing()
    assert not await client.send_in_step(pad(command, 0.2, 0.7))
    await until(lambda: asr_server.recognizer.done)
    assert not await client.sync()
    assert words(await client.transcript()) == COMMAND
    assert len(asr_server.recognizer.begun) == 1


def _with_a_pause(command):
    return [speak("Turn on"), silence(0.8), speak("the kitchen light."), silence(0.7)]


def _with_a_soft_last_word(command):
    return [command, silence(0.4), speak("Please.") / 20, silence(0.7)]


def _with_noise_after(command):
    return [command, silence(0.4), hiss(0.8, -25)]


def _with_a_television_after(command):
    return [command, silence(0.4), speak("And now the weather.", VOICES[1])[:14000] / 4]


@pytest.mark.parametrize(
    "scene", [_with_a_pause, _with_a_soft_last_word, _with_noise_after, _with_a_television_after]
)
async def test_early_work_never_changes_the_answer(asr_server, client, command, scene):
    audio = np.concatenate(scene(command))
    audio += hiss(len(audio) / SAMPLE_RATE, -70)
    await client.start_transcribing()
    await client.send_in_step(audio)
    assert asr_server.recognizer.begun
    live = await client.transcript()
    cropped_to = asr_server.recognizer.done[-1]
    assert live == await client.transcribe(audio, chunk=len(audio))
    assert asr_server.recognizer.done[-1] == pytest.approx(cropped_to, abs=0.2 * SAMPLE_RATE)
    assert words(live).startswith("turn on the")


async def test_work_that_speech_overtakes_is_cancelled(asr_server, client):
    recognizer = asr_server.recognizer
    recognizer.held = True
    await client.start_transcribing()
    await client.send_in_step(pad(speak("Turn on"), 0, 0.8))
    await until(lambda: recognizer.begun)
    await client.send_in_step(speak("the kitchen light."))
    await until(lambda: recognizer.cancelled)
    recognizer.held = False
    assert words(await client.transcript()) == "turn on the kitchen light"


async def test_a_finished_utterance_goes_ahead_of_early_work(asr_server, client, command):
    recognizer = asr_server.recognizer
    recognizer.held = True
    await client.start_transcribing()
    await client.send_in_step(pad(command, 0, 0.7))
    await until(lambda: recognizer.begun)
    other = await asr_server.connect()
    finished = asyncio.create_task(other.transcribe(speak("Stop."), language="en"))
    await until(lambda: recognizer.cancelled and len(recognizer.begun) == 2)
    recognizer.held = False
    assert words(await finished) == "stop"
    assert words(await client.transcript()) == COMMAND
    assert recognizer.done[0] < recognizer.done[1] == recognizer.cancelled[0]


async def test_early_work_on_a_dictation_grows_in_line_with_it(asr_server, client, command):
    asr_server.recognizer.held = True  # what is queued counts in full, so none of it need run
    queue = asr_server.services.asr_queue
    await client.start_transcribing()
    queued = []
    for _ in range(2):
        with patch.object(queue, "submit", wraps=queue.submit) as submit:
            await client.send_in_step(np.tile(pad(command, 0, 0.45), 18), step=3200)
        queued.append(sum(call.args[2] for call in submit.call_args_list))
    assert 0 < queued[1] < 1.5 * queued[0]


@pytest.mark.parametrize("how", ["close", "abort"])
async def test_a_client_that_leaves_has_its_inference_cancelled(asr_server, client, command, how):
    asr_server.recognizer.held = True
    await client.start_transcribing()
    await client.send_audio(command)
    await client.send(AudioStop())
    await until(lambda: asr_server.recognizer.begun)
    getattr(client.writer.transport, how)()
    await until(lambda: asr_server.recognizer.cancelled and not asr_server.services.transcriptions)
    assert not asr_server.services.asr_queue.samples


async def test_a_client_that_leaves_in_mid_event_frees_its_place(asr_server, client, command):
    await client.start_transcribing()
    await client.send_in_step(command[:8000])
    client.writer.write(b'{"type": "audio-chunk", "payload_len')
    client.writer.close()
    await until(lambda: not asr_server.services.transcriptions)
    assert not asr_server.recognizer.done


async def test_a_client_that_has_only_stopped_sending_gets_its_answer(asr_server, client, command):
    asr_server.recognizer.held = True
    await client.send(AudioStart(SAMPLE_RATE, 2, 1))
    await client.send_audio(command)
    await client.send(AudioStop())
    client.writer.write_eof()
    await asyncio.sleep(0.3)
    asr_server.recognizer.held = False
    assert words(await client.text()) == COMMAND
