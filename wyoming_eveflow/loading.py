"""From options to loaded engines, for the server and the file commands alike."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING

from . import checksums
from .errors import ModelError
from .memory import MemoryShortage, reporting_shortage, require_memory
from .options import Options
from .runtime import Runtime
from .wake.detector import WakeDetector
from .wake.direct.download import fetch_keyword_model
from .wake.stream import PhraseSet

if TYPE_CHECKING:
    from .asr.recognizer import Recognizer
    from .parakeet.speech_model import Parakeet

_LOGGER = logging.getLogger(__name__)

# The keyword model takes 15 MB. The rest is for threads and streams.
_WAKE_MEMORY = 50_000_000


def load_recognizer(options: Options, rebuild_in_background: bool = False) -> "Recognizer":
    # Imported here so that `--only wake` stays small.
    from .asr.recognizer import Recognizer
    from .parakeet.install.store import load_parakeet

    runtime = Runtime(options.threads, options.provider)
    model = load_parakeet(
        options.asr_model, options.data_dir, runtime, rebuild_in_background=rebuild_in_background
    )
    return Recognizer(model, options.search)


def keyword_model_dir(options: Options) -> Path:
    return options.wake_model or fetch_keyword_model(options.data_dir)


def load_detector(
    options: Options, recognizer: "Recognizer | None"
) -> tuple[WakeDetector, ModelError | None]:
    """The detector, and the keyword model's failure if Parakeet stands in for it."""
    parakeet = recognizer.parakeet if recognizer else None
    try:
        return _load_chosen_detector(options, parakeet), None
    except ModelError as error:
        if recognizer is None or options.wake_engine != "auto":
            raise
        return WakeDetector(None, "auto", parakeet), error


def _load_chosen_detector(options: Options, parakeet: "Parakeet | None") -> WakeDetector:
    if options.wake_engine == "parakeet":
        return WakeDetector(None, options.wake_engine, parakeet)
    require_memory(_WAKE_MEMORY, "wake phrases")

    def load(folder: Path) -> WakeDetector:
        with reporting_shortage("wake phrases"):
            return WakeDetector(folder, options.wake_engine, parakeet)

    folder = keyword_model_dir(options)
    if options.wake_model or checksums.check(folder):
        return load(folder)
    # A download by 0.1.0 has no checksums, so only loading it can tell whether it is whole.
    try:
        detector = load(folder)
    except MemoryShortage:
        raise
    except ModelError as error:
        _LOGGER.warning("%s", error)
        return load(fetch_keyword_model(options.data_dir, again=True))
    checksums.record(folder)
    return detector


def log_phrases(phrases: PhraseSet, before: PhraseSet | None = None) -> None:
    """Says what became of each phrase, unless it said so `before`."""
    for report in phrases.reports:
        if before is not None and report in before.reports:
            continue
        if report.state == "refused":
            _LOGGER.error("The wake phrase %.120r is refused: %s", report.text, report.reason)
            continue
        _LOGGER.info("Listening for %r as %r (%s engine)", report.text, report.name, report.engine)
        if report.state == "weak":
            _LOGGER.warning("The wake phrase %r is weak: %s", report.text, report.reason)
