"""A Wyoming text-to-speech service, since a satellite's pipeline needs one for its reply."""

import asyncio
from contextlib import asynccontextmanager

from wyoming.audio import AudioChunk, AudioStart, AudioStop
from wyoming.event import async_read_event, async_write_event
from wyoming.info import Attribution, Info, TtsProgram, TtsVoice

from tests_ha.support import speak

_PIPER = Attribution("Piper", "https://huggingface.co/rhasspy/piper-voices")
_VOICE = TtsVoice("ljspeech", _PIPER, True, None, None, ["en_US"])
_INFO = Info(tts=[TtsProgram("piper", _PIPER, True, None, None, [_VOICE])])

SETTINGS = {"tts_engine": "tts.piper", "tts_language": "en_US", "tts_voice": "ljspeech"}


async def _serve(reader, writer):
    while event := await async_read_event(reader):
        answers = [_INFO]
        if event.type == "synthesize":
            audio = await asyncio.to_thread(speak, event.data["text"])
            answers = [AudioStart(16_000, 2, 1), AudioChunk(16_000, 2, 1, audio), AudioStop()]
        for answer in answers:
            await async_write_event(answer.event(), writer)
    writer.close()


@asynccontextmanager
async def voice_of(home):
    """Gives the home's preferred pipeline a voice."""
    async with await asyncio.start_server(_serve, "127.0.0.1", 0) as listener:
        await home.add_wyoming(*listener.sockets[0].getsockname())
        await home.change_pipeline("Home Assistant", **SETTINGS)
        yield
