"""Wake detection as a plain library: phrases and audio in, events out."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..audio import Samples
from ..errors import EveflowError, ModelError
from ..runtime import Cancellation
from ..text import fold
from .advice import WEAK
from .direct.spotter import DirectEngine
from .engine import STEP, Check, Engine, Finding, Target, WakeEvent
from .phrase import Phrase, PhraseReport
from .stream import PhraseSet, WakeStream

if TYPE_CHECKING:
    from ..parakeet.speech_model import Parakeet


class WakeDetector:
    """Assign to `phrases` to change what every open stream listens for."""

    def __init__(
        self, model_dir: Path | None, engine: str = "auto", parakeet: "Parakeet | None" = None
    ) -> None:
        self.phrases = PhraseSet()
        self._keyword_engine: Engine | None = None
        self._parakeet_engine: Engine | None = None
        if engine in ("direct", "sherpa") and model_dir is None:
            raise ModelError(f"The {engine} wake engine needs the keyword model")
        if engine == "parakeet" and parakeet is None:
            raise ModelError("The parakeet wake engine needs the speech-to-text model")
        if parakeet is not None and engine in ("auto", "parakeet"):
            from .parakeet.spotter import ParakeetEngine

            self._parakeet_engine = ParakeetEngine(parakeet)
        if engine == "sherpa" and model_dir is not None:
            from .sherpa import SherpaEngine

            self._keyword_engine = SherpaEngine(model_dir)
        elif engine != "parakeet" and model_dir is not None:
            self._keyword_engine = DirectEngine(model_dir, parakeet)

    def compile(self, phrases: Iterable[Phrase]) -> PhraseSet:
        """Prepares phrases aside. One that can't work is reported, and the others still do."""
        reports: list[PhraseReport] = []
        targets: list[tuple[Engine, Target]] = []
        accepted: dict[tuple[str, str], Phrase] = {}
        prepared = {target.phrase: target for _, target in self.phrases.targets}
        for phrase in phrases:
            try:
                keys = [("", phrase.name), (phrase.base_language, fold(phrase.spoken()[0]))]
                if other := next(filter(None, map(accepted.get, keys)), None):
                    raise EveflowError(f"it is the same phrase as {other.text!r}", "duplicate")
                engine = self._engine_for(phrase)
                target = prepared.get(phrase) or engine.prepare(phrase)
            except EveflowError as error:
                report = PhraseReport(phrase.name, phrase.text, "refused", error.code, str(error))
            else:
                targets.append((engine, target))
                accepted.update(dict.fromkeys(keys, phrase))
                if target.weak:
                    report = PhraseReport(
                        phrase.name, phrase.text, "weak", "weak", WEAK, engine.name
                    )
                else:
                    report = PhraseReport(phrase.name, phrase.text, "ok", engine=engine.name)
            reports.append(report)
        return PhraseSet(tuple(reports), tuple(targets))

    def open(self, names: frozenset[str] | None = None) -> WakeStream:
        """A stream that listens for the named phrases, or for all."""
        return WakeStream(lambda: self.phrases, names)

    def spot(self, audio: Samples | Iterable[Samples]) -> list[WakeEvent]:
        """The detections and near misses in a recording, whole or in blocks."""
        stream = self.open()

        def findings() -> Iterator[Finding]:
            for block in [audio] if isinstance(audio, np.ndarray) else audio:
                for offset in range(0, len(block), STEP):
                    yield from stream.feed(block[offset : offset + STEP])
            yield from stream.finish()

        events: list[WakeEvent] = []
        for finding in findings():
            if isinstance(finding, Check):
                events += stream.resolve(finding, finding.run(Cancellation()))
            else:
                events.append(finding)
        return sorted(events, key=lambda event: event.end)

    def _engine_for(self, phrase: Phrase) -> Engine:
        if self._keyword_engine is not None and phrase.base_language == "en":
            return self._keyword_engine
        if self._parakeet_engine is not None:
            return self._parakeet_engine
        if self._keyword_engine is None:
            raise EveflowError("no model is loaded that could listen for it", "no-model")
        raise EveflowError(
            f"the keyword model knows only English, and a phrase in {phrase.language!r} needs "
            "speech to text loaded and the wake engine set to auto or parakeet. If it is said as "
            "in English, set its language to English",
            "needs-parakeet",
        )
