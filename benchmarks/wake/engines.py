"""Each engine in the comparison, and what it finds in a recording."""

import hashlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np

import wyoming_eveflow
from benchmarks.data.wake_recordings import CONDITIONS
from benchmarks.wake import peer_models, result_cache
from harness import paths
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.runtime import Cancellation, Runtime
from wyoming_eveflow.wake.detector import WakeDetector
from wyoming_eveflow.wake.direct.download import fetch_keyword_model
from wyoming_eveflow.wake.engine import STEP, Check
from wyoming_eveflow.wake.phrase import Phrase


class Found(NamedTuple):
    phrase: str
    #: How far the score is above the default threshold.
    margin: float
    #: The sample at which a live client would hear of it.
    at: int


def keyword_model_dir():
    folder = os.environ.get("EVEFLOW_WAKE_MODEL")
    return Path(folder) if folder else fetch_keyword_model(paths.CACHE)


@cache
def recognizer():
    from wyoming_eveflow.asr.recognizer import Recognizer
    from wyoming_eveflow.parakeet.install.store import DEFAULT_MODEL, load_parakeet

    return Recognizer(load_parakeet(DEFAULT_MODEL, paths.CACHE, Runtime(threads=1)))


class Ours:
    def __init__(self, engine, with_parakeet=False, language="en", cached=True):
        folder = None if engine == "parakeet" else keyword_model_dir()
        self.detector = WakeDetector(
            folder, engine, recognizer().parakeet if with_parakeet else None
        )
        self._cached = cached and engine == "direct"

        @cache
        def compile_phrases(texts):
            return self.detector.compile(Phrase(text, text, language=language) for text in texts)

        self._compile = compile_phrases

    def listen(self, samples, phrases):
        self.detector.phrases = self._compile(phrases)
        if self._cached:
            result_cache.cache_keyword_encoder(self.detector.phrases.targets[0][0].model)
            self._cached = False
        stream, found = self.detector.open(), []
        for offset in range(0, len(samples) + STEP, STEP):
            step, began = samples[offset : offset + STEP], time.process_time()
            for finding in stream.feed(step) if len(step) else stream.finish():
                events = [finding]
                if isinstance(finding, Check):
                    events = stream.resolve(finding, finding.run(Cancellation()))
                work = round((time.process_time() - began) * SAMPLE_RATE)
                found += [Found(e.phrase, e.score - e.threshold, e.at + work) for e in events]
        return found


@dataclass(frozen=True)
class Engine:
    title: str
    load: Callable
    #: Stored results are used again while this stays the same.
    version: str
    #: Whether to listen for a phrase, given those that have real recordings.
    takes: Callable = lambda phrase, recorded: True
    #: It gets only a quarter of LibriSpeech's readers, unless asked.
    slow: bool = False
    kinds: tuple[str, ...] = (*CONDITIONS, "piper", "near", "other")


def _our_version():
    package = Path(wyoming_eveflow.__file__).parent
    sources = [*package.glob("wake/**/*.py"), *package.glob("parakeet/*.py"), package / "text.py"]
    return hashlib.sha256(b"".join(map(Path.read_bytes, sorted(sources)))).hexdigest()


def _recorded(phrase, recorded):
    return phrase in recorded


def _alexa(phrase, recorded):
    return phrase == peer_models.PHRASE


ENGINES = {
    "default": Engine("Eveflow", lambda: Ours("direct", True), _our_version()),
    "only-wake": Engine("Eveflow `--only wake`", lambda: Ours("direct"), _our_version()),
    "parakeet": Engine(
        "`--wake-engine parakeet`",
        lambda: Ours("parakeet", True),
        _our_version(),
        _recorded,
        True,
        ("clean", "near", "other"),
    ),
    # Its phrases compete for one beam, so the long list would be unfair to it.
    "sherpa": Engine(
        "`--wake-engine sherpa`", lambda: Ours("sherpa"), version("sherpa-onnx"), _recorded
    ),
    "open": Engine("openWakeWord", peer_models.Open, version("pyopen-wakeword"), _alexa, True),
    "micro": Engine("microWakeWord", peer_models.Micro, version("pymicro-wakeword"), _alexa),
}


def run(name, recordings, recorded, all_speech=False):
    """What the engine finds in each recording that it has a phrase for."""
    engine, store = ENGINES[name], result_cache.Store("wake-results")
    load, results = cache(engine.load), {}
    readers = [recording for recording in recordings if recording.name.startswith("librispeech")]
    left_out = set(readers) - set(readers[::4]) if engine.slow and not all_speech else set()
    for recording in recordings:
        phrases = tuple(phrase for phrase in recording.phrases if engine.takes(phrase, recorded))
        if phrases and recording.kind in engine.kinds and recording not in left_out:
            key = result_cache.digest(
                repr((name, engine.version, recording.name, phrases)).encode()
            )
            rows = store.get(
                key,
                lambda r=recording, p=phrases: np.array(
                    load().listen(r.load(), p), [("phrase", "U40"), ("margin", "f"), ("at", "i")]
                ),
            )
            results[recording] = [Found(*row) for row in rows.tolist()]
    return results
