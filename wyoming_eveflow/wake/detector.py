"""Wake detection as a plain library: phrases and audio in, events out."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ..audio import Samples
from ..errors import EveflowError, ModelError
from ..runtime import Cancellation
from ..text import fold
from .direct import DirectEngine
from .engine import STEP, Check, Engine, Target, WakeEvent
from .phrase import Phrase, PhraseReport
from .stream import PhraseSet, WakeStream

if TYPE_CHECKING:
    from ..asr.recognizer import Recognizer

WEAK = "it is short or common in everyday speech, so it may be missed or wake by mistake"


class WakeDetector:
    """Assign to `phrases` to change what every open stream listens for."""

    def __init__(
        self, model_dir: Path | None, engine: str = "auto", recognizer: "Recognizer | None" = None
    ) -> None:
        self.phrases = PhraseSet()
        self._keyword: Engine | None = None
        self._parakeet: Engine | None = None
        if engine in ("direct", "sherpa") and model_dir is None:
            raise ModelError(f"The {engine} wake engine needs the keyword model")
        if engine == "parakeet" and recognizer is None:
            raise ModelError("The parakeet wake engine needs the speech-to-text model")
        if engine == "sherpa" and model_dir is not None:
            from .sherpa import SherpaEngine

            self._keyword = SherpaEngine(model_dir)
        elif engine != "parakeet" and model_dir is not None:
            self._keyword = DirectEngine(model_dir)

    def compile(self, phrases: Iterable[Phrase]) -> PhraseSet:
        """Prepares phrases aside. One that can't work is reported, and the others still do."""
        reports: list[PhraseReport] = []
        targets: list[tuple[Engine, Target]] = []
        for phrase in phrases:
            try:
                _refuse_duplicate(phrase, [target.phrase for _, target in targets])
                engine = self._engine_for(phrase)
                target = engine.prepare(phrase)
            except EveflowError as error:
                report = PhraseReport(phrase.name, phrase.text, "refused", error.code, str(error))
            else:
                targets.append((engine, target))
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

    def spot(self, samples: Samples) -> list[WakeEvent]:
        """The detections and near misses in a recording."""
        stream = self.open()
        events: list[WakeEvent] = []
        for offset in range(0, len(samples) + STEP, STEP):
            step = samples[offset : offset + STEP]
            for finding in stream.feed(step) if len(step) else stream.finish():
                if isinstance(finding, Check):
                    events += stream.resolve(finding, finding.run(Cancellation()))
                else:
                    events.append(finding)
        return events

    def _engine_for(self, phrase: Phrase) -> Engine:
        if self._keyword is not None and phrase.base_language == "en":
            return self._keyword
        if self._parakeet is not None:
            return self._parakeet
        if self._keyword is None:
            raise EveflowError("no model is loaded that could listen for it", "no-model")
        raise EveflowError(
            f"the keyword model knows only English, and a phrase in {phrase.language!r} needs "
            "speech to text loaded and the wake engine set to auto or parakeet",
            "needs-parakeet",
        )


def _refuse_duplicate(phrase: Phrase, accepted: list[Phrase]) -> None:
    said = fold(phrase.spoken()[0])
    for other in accepted:
        same_words = other.base_language == phrase.base_language and fold(other.spoken()[0]) == said
        if same_words or other.name == phrase.name:
            raise EveflowError(f"it is the same phrase as {other.text!r}", "duplicate")
