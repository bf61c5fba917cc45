"""The loaded models with the current settings applied, kept up to date while serving."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from ..errors import EveflowError, ModelError
from ..guide_sources import CompiledGuides, GuideFiles
from ..loading import load_detector, load_recognizer, log_phrases
from ..options import DEFAULT_ASR_MODEL, Options
from ..settings import Layer, Settings
from ..wake.detector import WakeDetector
from .layer_store import LayerStore

if TYPE_CHECKING:
    from ..asr.recognizer import Recognizer

_LOGGER = logging.getLogger(__name__)

# A network that comes up just after the server is the likeliest cause.
_FIRST_RETRY_SECONDS = 5
# A failing attempt may cost a download of 2.5 GB.
_LONGEST_RETRY_SECONDS = 6 * 3600


class Engines:
    """The recogniser, the detector and their settings.

    A change is prepared on another thread, then swapped in on the event loop.
    """

    def __init__(self, options: Options, on_change: Callable[[], None]) -> None:
        self._options = options
        self._on_change = on_change
        self._changing = asyncio.Lock()
        self._store = LayerStore(options.data_dir)
        self._files = GuideFiles(options).reread()
        self.settings = Settings(options, self._store.load())
        self.recognizer: Recognizer | None = None
        self.guides: CompiledGuides | None = None
        self.asr_problem: str | None = None
        # It refuses every phrase, saying why.
        self.detector = self._no_detector = WakeDetector(None)
        self.detector.phrases = self.detector.compile(self.settings.phrases)
        self.wake_problem: str | None = None
        self.loading = False

    @property
    def wake_available(self) -> bool:
        return self.detector is not self._no_detector

    def missing_model_error(self, purpose: str) -> ModelError:
        state = "is still being prepared" if self.loading else "isn't loaded"
        return ModelError(f"The {purpose} model {state}; see the server's log")

    async def load(self) -> None:
        """Loads what is missing. One half's failure leaves the other serving."""
        self.loading = True
        new_recognizer = False
        if self._options.uses_parakeet and self.recognizer is None:
            new_recognizer = await self._load_recognizer()
        wake_missing = self.wake_problem or not self.wake_available
        if self._options.serves_wake and (wake_missing or new_recognizer):
            await self._load_detector(new_recognizer)
        self.loading = False
        self._on_change()

    def require_something_to_serve(self) -> None:
        """Waiting may mend a download, but not a wrong path."""
        options = self._options
        wrong_asr = self.asr_problem and options.asr_model != DEFAULT_ASR_MODEL
        wrong_wake = self.wake_problem and options.wake_model
        if (wrong_asr or wrong_wake) and self.recognizer is None and not self.wake_available:
            raise ModelError("No model could be loaded, so there is nothing to serve")

    async def retry_missing_models(self) -> None:
        delay = _FIRST_RETRY_SECONDS
        while self.asr_problem or self.wake_problem:
            await asyncio.sleep(delay)
            await self.load()
            delay = min(2 * delay, _LONGEST_RETRY_SECONDS)

    async def configure(self, layer: Layer) -> None:
        """The layer applies even if it can't be stored, since Home Assistant keeps it too."""
        async with self._changing:
            old, new = self.settings, replace(self.settings, layer=layer)
            phrases, guides = self.detector.phrases, self.guides
            if self._options.serves_wake and new.phrases != old.phrases:
                phrases = await asyncio.to_thread(self.detector.compile, new.phrases)
                if self.wake_available:  # otherwise all are refused, until the model is in
                    log_phrases(phrases, self.detector.phrases)
            if new.guides != old.guides:
                guides = await self._compile_guides(self.recognizer, self._files, new)
            self.settings, self.detector.phrases, self.guides = new, phrases, guides
            self._on_change()
            await asyncio.to_thread(self._store.save, layer)

    async def follow_files(self) -> None:
        if self._files.changed:
            # Shielded, since Home Assistant hangs up as soon as `describe` is answered.
            await asyncio.shield(self._reread_files())

    async def _reread_files(self) -> None:
        async with self._changing:
            if self._files.changed:
                files = await asyncio.to_thread(self._files.reread)
                if files != self._files:
                    self.guides = await self._compile_guides(self.recognizer, files, self.settings)
                    self._on_change()
                self._files = files

    async def _load_recognizer(self) -> bool:
        try:
            recognizer = await asyncio.to_thread(load_recognizer, self._options, True)
        except Exception as error:
            self.asr_problem = _report("Parakeet", error, self.asr_problem)
            return False
        async with self._changing:
            self.guides = await self._compile_guides(recognizer, self._files, self.settings)
            self.recognizer, self.asr_problem = recognizer, None
        return True

    async def _load_detector(self, new_recognizer: bool) -> None:
        try:
            detector, failure = await asyncio.to_thread(
                load_detector, self._options, self.recognizer
            )
        except Exception as error:
            self.wake_problem = _report("The wake model", error, self.wake_problem)
            return
        self.wake_problem = (
            _report("The wake model", failure, self.wake_problem) if failure else None
        )
        if failure and self.wake_available and not new_recognizer:  # Parakeet already stands in
            return
        async with self._changing:
            detector.phrases = await asyncio.to_thread(detector.compile, self.settings.phrases)
            log_phrases(detector.phrases, self.detector.phrases)
            self.detector = detector

    async def _compile_guides(
        self, recognizer: "Recognizer | None", files: GuideFiles, settings: Settings
    ) -> CompiledGuides | None:
        if recognizer is None or not self._options.serves_asr:
            return None
        guides = await asyncio.to_thread(
            CompiledGuides.of, recognizer.decoder, files, settings.guides
        )
        guides.log_refusals(self.guides)
        _LOGGER.info(
            "In use: %d hotwords, %d sets of sentences", guides.hotwords, guides.sentence_sets
        )
        return guides


def _report(model: str, error: Exception, last_problem: str | None) -> str:
    expected = isinstance(error, EveflowError)
    problem = str(error) if expected else repr(error)
    if problem != last_problem:
        _LOGGER.error("%s isn't available. %s", model, problem, exc_info=not expected)
    return problem
