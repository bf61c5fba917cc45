"""The candidates that the engines find in the fit's recordings, with their signs and labels."""

from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

import numpy as np

from benchmarks.data.wake_recordings import Recording
from benchmarks.wake import models
from benchmarks.wake.result_cache import (
    audio_of,
    cache_keyword_encoder,
    code_version,
    stored,
)
from wyoming_eveflow.runtime import Cancellation
from wyoming_eveflow.wake.candidate import LEAD, Candidate, Clip
from wyoming_eveflow.wake.direct.replay import Replay
from wyoming_eveflow.wake.direct.spotter import DirectEngine, KeywordSpotter
from wyoming_eveflow.wake.engine import STEP
from wyoming_eveflow.wake.parakeet.spotter import VoiceSpotter
from wyoming_eveflow.wake.parakeet.verifier import ParakeetVerifier
from wyoming_eveflow.wake.phrase import Phrase

# The files whose change makes stored signs stale.
_SHARED = ("wake/[glu]*.py", "wake/candidate.py")
_PHONEMES = ("wake/phonemes/*.py", "wake/phonemes/pronouncer.onnx")
_SOURCES = {
    "target": ("wake/likeness.py", "wake/direct/[cpr]*.py", *_PHONEMES),
    "stream": (
        *_SHARED,
        "wake/direct/[dfgkps]*.py",
        "wake/direct/respelling.py",
        *_PHONEMES,
        "*/*/keyword.onnx",
    ),
    "voice": (*_SHARED, "wake/parakeet/spotter.py"),
    "replay": ("wake/likeness.py", "wake/direct/[fgkpr]*.py", *_PHONEMES, "*/*/keyword.onnx"),
    "parakeet": (
        "wake/likeness.py",
        "wake/parakeet/[tv]*.py",
        "parakeet/conditioning.py",
        *_PHONEMES,
        "*/*/parakeet.onnx",
    ),
}


@dataclass(frozen=True, eq=False)
class Example:
    recording: Recording
    phrase: str
    #: The clip's start, its end, and when it was found.
    span: tuple[int, int, int]
    signs: dict
    heard: str


@cache
def _engine():
    engine = DirectEngine(models.keyword_model_dir())
    cache_keyword_encoder(engine.model)
    return engine


@cache
def target(text):
    return stored("targets", (text, code_version(*_SOURCES["target"])), lambda: _prepare(text))


def _prepare(text):
    return _engine().prepare(Phrase(text, text))


@cache
def _verifier(source):
    if source == "replay":
        return Replay(_engine().model, _engine().phonemes)
    return ParakeetVerifier(models.parakeet(True))


@lru_cache(1)
def _audio(recording):
    audio = audio_of(recording)
    return np.pad(audio, (0, -len(audio) % STEP))


def _key(recording, source):
    return recording.name, recording.room, source, code_version(*_SOURCES[source])


def spotted(recording, source):
    """What the "stream" or the "voice" spotter finds."""

    def spot():
        spotter = KeywordSpotter(_engine(), 0) if source == "stream" else VoiceSpotter(0)
        spotter.listen_for([target(text) for text in recording.phrases])
        found = [c for step in _audio(recording).reshape(-1, STEP) for c in spotter.step(step)]
        return [
            (c.target.phrase.text, (c.clip.start, c.clip.end, c.clip.at), c.signs, c.heard)
            for c in found + spotter.finish()
        ]

    rows = stored("candidates", (*_key(recording, source), recording.phrases), spot)
    return [Example(recording, *row) for row in rows]


def verified(examples, source):
    """With the signs of "replay" or "parakeet" too."""
    done = []
    for (recording, span), group in groupby(examples, lambda e: (e.recording, e.span)):
        group = list(group)
        measure = cache(lambda r=recording, s=span, g=group: _measure(r, s, g, source))
        for example in group:
            key = (*_key(recording, source), span[0], span[2], example.phrase)
            signs, heard = stored("signs", key, lambda m=measure, e=example: m()[e.phrase])
            done.append(Example(recording, example.phrase, span, example.signs | signs, heard))
    return done


def _measure(recording, span, group, source):
    start, _, at = span
    before = max(0, LEAD - start)
    clip = Clip(*span, np.pad(_audio(recording)[start - LEAD + before : at], (before, 0)), {})
    candidates = [Candidate(target(example.phrase), clip, {}) for example in group]
    measured = _verifier(source).measure(candidates, Cancellation())
    return {c.target.phrase.text: (c.signs, c.heard) for c in measured}
