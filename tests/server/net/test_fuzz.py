"""Seeded nonsense through the socket. The `start` fixture fails on any traceback."""

import json
import random

import pytest
from wyoming.ping import Ping

from harness.scoring import words
from harness.serving import until
from harness.synthesis import speak

TEXTS = [
    *("", " ", "en", "de-DE", "ja", "computer", "Lamp 2", "Пётр", "🔥", "<b>{{ x }}", "a\nb"),
    *("\0", "\ud800", "%s %d", "@/#:", "9" * 90, "x" * 5000, "weight: -1", "sounds like: ,"),
    *("½²", "٣", "ǅ", "e\u0301", "\u202e", "'", "1.2.3", "0th", "中文"),
]
VALUES = [*TEXTS, None, True, 0, -1, 1, 0.5, 16000, 10**400, float("nan"), float("inf"), [], {}]


class Nonsense(random.Random):
    def text(self):
        return self.choice(["", " "]).join(self.choices(TEXTS, k=self.choice([1, 1, 2])))

    def texts(self):
        return [self.text() for _ in range(self.randrange(3))]

    def spoiled(self, value, chance=0.04):
        if self.random() < chance:
            return self.choice(VALUES)
        if isinstance(value, dict):
            return {k: self.spoiled(v) for k, v in value.items() if self.random() > chance}
        return [self.spoiled(item) for item in value] if isinstance(value, list) else value

    def request_event(self):
        audio = {
            "rate": self.choice([8000, 16000, 16000, 44100]),
            "width": self.randint(1, 4),
            "channels": self.randint(1, 2),
            "timestamp": self.choice(VALUES),
        }
        language = self.choice([None, "en", "de", "ja"])
        return self.choice(
            [
                *[("audio-chunk", audio)] * 4,
                ("audio-start", audio),
                ("audio-stop", {}),
                ("describe", {}),
                ("detect", {"names": self.texts(), "context": {"a": self.text()}}),
                ("transcribe", {"language": language, "transcript_names": self.texts()}),
                ("user-event", {"name": "eveflow.hello", "data": {"version": 1, "nonce": "0"}}),
                (self.text(), {}),
            ]
        )

    def control_event(self):
        language = self.choice([None, "en", "de", "ru", "ja", ""])
        phrase = {"text": self.text(), "spellings": self.texts(), "language": language}
        layer = {
            "language": language,
            "phrases": [{**phrase, "name": self.choice("ab"), "sensitivity": self.random()}],
            "hotwords": [{"text": text, "notes": self.text()} for text in self.texts()],
            "hotword_strength": 2 * self.random(),
        }
        name, data = self.choice([("check", {"phrase": phrase}), ("configure", {"layer": layer})])
        return "user-event", {"name": f"eveflow.{name}", "data": {"id": 1, **data}}

    def write(self, client, event_type, data):
        payload = self.randbytes(self.choice([0, 1, 333, 4000]))
        header = {"type": event_type, "data": self.spoiled(data), "payload_length": len(payload)}
        client.writer.write(json.dumps(header).encode() + b"\n" + payload)


async def last_answer(client):
    """A pong, or the error that came before the server hung up."""
    await client.send(Ping("end"))
    last = None
    while event := await client.receive():
        assert event.data.get("code") != "internal"
        last = event
        if event.data.get("text") == "end":
            break
    return last.type


@pytest.fixture(params=["auto", "sherpa", "parakeet"])
async def server(request, start):
    engine = request.param
    model = request.getfixturevalue("wake_model") if engine != "parakeet" else None
    return await start(wake_engine=engine, wake_model=model)


async def test_every_client_is_answered_and_the_server_is_unharmed(server):
    nonsense = Nonsense(server.services.options.wake_engine)
    endings = []
    for _ in range(40):
        for client, event, count in (
            (await server.control(), nonsense.control_event, 3),
            (await server.connect(), nonsense.request_event, 10),
        ):
            for _ in range(count):
                nonsense.write(client, *event())
            endings.append(await last_answer(client))
            client.writer.close()
    assert set(endings) == {"pong", "error"}

    services = server.services
    await until(lambda: not (services.transcriptions or services.wake_streams))
    assert words(await (await server.connect()).transcribe(speak("Stop."), language="en")) == "stop"
