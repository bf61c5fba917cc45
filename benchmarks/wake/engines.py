"""Each engine in the comparison, and what it finds in a recording."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from typing import NamedTuple

from benchmarks.wake import models, peer_models, result_cache
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.runtime import Cancellation
from wyoming_eveflow.wake.detector import WakeDetector
from wyoming_eveflow.wake.engine import STEP, Check
from wyoming_eveflow.wake.phrase import Phrase


class Found(NamedTuple):
    phrase: str
    #: How far the score is above the default threshold.
    margin: float
    #: The sample at which a live client would hear of it.
    at: int


class Ours:
    def __init__(self, engine, with_parakeet=False, language="en", cached=True):
        folder = None if engine == "parakeet" else models.keyword_model_dir()
        parakeet = models.parakeet(cached) if with_parakeet else None
        self.detector = WakeDetector(folder, engine, parakeet)
        self._to_cache = cached and engine == "direct"
        self.checks = 0

        @cache
        def compile_phrases(texts):
            return self.detector.compile(Phrase(text, text, language=language) for text in texts)

        self.compile = compile_phrases

    def listen(self, samples, phrases):
        self.detector.phrases = self.compile(phrases)
        if self._to_cache:
            result_cache.cache_keyword_encoder(self.detector.phrases.targets[0][0].model)
            self._to_cache = False
        stream, found = self.detector.open(), []
        for offset in range(0, len(samples) + STEP, STEP):
            step, began = samples[offset : offset + STEP], time.thread_time()
            for finding in stream.feed(step) if len(step) else stream.finish():
                events = [finding]
                if isinstance(finding, Check):
                    self.checks += 1
                    events = stream.resolve(finding, finding.run(Cancellation()))
                work = round((time.thread_time() - began) * SAMPLE_RATE)
                found += [Found(e.phrase, e.score - e.threshold, e.at + work) for e in events]
        return found


@dataclass(frozen=True)
class Engine:
    title: str
    load: Callable
    #: Stored results are used again while this stays the same.
    version: object


_OURS = result_cache.code_version("wake/**/*.py", "wake/**/*.onnx", "wake/*.json", "parakeet/*.py")
ENGINES = {
    "default": Engine("Eveflow", partial(Ours, "direct", True), _OURS),
    "only-wake": Engine("Eveflow `--only wake`", partial(Ours, "direct"), _OURS),
    "parakeet": Engine("The Parakeet engine", partial(Ours, "parakeet", True), _OURS),
    "spanish": Engine("The Parakeet engine", partial(Ours, "parakeet", True, "es"), _OURS),
    "sherpa": Engine("`--wake-engine sherpa`", partial(Ours, "sherpa"), version("sherpa-onnx")),
    "open": Engine("openWakeWord", peer_models.Open, version("pyopen-wakeword")),
    "micro": Engine("microWakeWord", peer_models.Micro, version("pymicro-wakeword")),
}


@cache
def loaded(name):
    return ENGINES[name].load()


def found_in(name, recording):
    def listen():
        found = loaded(name).listen(result_cache.audio_of(recording), recording.phrases)
        return [tuple(row) for row in found]

    key = name, ENGINES[name].version, recording.name, recording.room, recording.phrases
    return [Found(*row) for row in result_cache.stored("results", key, listen)]


def wakes(name, recording, phrase, shift=0):
    """How often the phrase woke. A `shift` makes the threshold that much stricter."""
    return sum(f.phrase == phrase and f.margin >= shift for f in found_in(name, recording))
