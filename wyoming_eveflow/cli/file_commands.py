"""The commands that run the server's engines on files."""

import json
import logging
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..audio import SAMPLE_RATE, stream_file
from ..errors import EveflowError, ModelError
from ..guide_sources import CompiledGuides, GuideFiles
from ..loading import keyword_model_dir, load_detector, load_recognizer, log_phrases
from ..options import Options
from ..runtime import CPU_PROVIDER
from ..settings import Settings, typed_phrases
from ..wake.direct.download import KeywordFiles
from ..wake.engine import WakeEvent
from ..wake.sherpa import keywords_file

if TYPE_CHECKING:
    from ..asr.recognizer import Recognizer

_LOGGER = logging.getLogger(__name__)


def transcribe(options: Options, paths: Sequence[Path], as_json: bool) -> int:
    from ..asr.decoder import Decoded

    _require_some_audio(paths)
    files = _read_guide_files(options)
    recognizer = load_recognizer(options)
    language = recognizer.parakeet.resolve_language(options.language)
    compiled = CompiledGuides.of(recognizer.decoder, files, Settings(options).guides)
    compiled.log_refusals()

    def print_transcript(path: Path) -> None:
        said = Decoded.joined(
            recognizer.transcribe_blocks(stream_file(path), compiled.guides, language)
        )
        if as_json:
            texts = {"text": said.text, "sentence": said.is_sentence, "free_text": said.free_text}
            _print_json({"file": str(path), **texts, **_about_parakeet(recognizer)})
        else:
            print(f"{_shown(path)}: {said.text}" if len(paths) > 1 else said.text, flush=True)

    return _for_each(paths, print_transcript)


def spot(options: Options, paths: Sequence[Path], as_json: bool) -> int:
    _require_some_audio(paths)
    recognizer = None
    try:
        recognizer = load_recognizer(options) if options.uses_parakeet else None
    except ModelError as error:
        _LOGGER.warning("Going on without Parakeet. %s", error)
    detector, failure = load_detector(options, recognizer)
    if failure:
        _LOGGER.warning("Going on with Parakeet alone. %s", failure)
    detector.phrases = detector.compile(Settings(options).phrases)
    log_phrases(detector.phrases)
    if not detector.phrases.targets:
        raise EveflowError("There is no usable wake phrase to listen for")

    engines = {engine.name for engine, _ in detector.phrases.targets}
    if recognizer and engines == {"parakeet"}:
        about = _about_parakeet(recognizer)
    else:
        about = _about_keyword_model(options)

    def print_findings(path: Path) -> None:
        events = detector.spot(stream_file(path))
        heard = None
        if not events and recognizer and not path.is_fifo():
            spoken = recognizer.transcribe_blocks(stream_file(path), None, options.language)
            heard = next((said.text for said in spoken), "")
        if as_json:
            found = {
                "detections": [_fields(event) for event in events if event.detected],
                "near_misses": [_fields(event) for event in events if not event.detected],
            }
            _print_json({"file": str(path), **found, "heard": heard, **about})
        else:
            for line in [*map(_line, events)] or ["nothing came close" + _instead(heard)]:
                print(f"{_shown(path)}: {line}", flush=True)

    return _for_each(paths, print_findings)


def keywords(options: Options, typed: Sequence[str]) -> None:
    print(keywords_file(keyword_model_dir(options), typed_phrases(typed, options)), end="")


def _require_some_audio(paths: Sequence[Path]) -> None:
    """A mistyped name must not wait for a model to download."""
    if len(paths) == 1 and not paths[0].is_fifo():
        with closing(stream_file(paths[0])) as blocks:
            next(blocks)


def _read_guide_files(options: Options) -> GuideFiles:
    """The server goes on without a file that it can't read. A command says so, and stops."""
    files = GuideFiles(options).reread()
    for refusal in files.refused:
        if refusal.code == "invalid-hotword-file":
            raise EveflowError(refusal.reason)
    return files


def _for_each(paths: Sequence[Path], handle: Callable[[Path], None]) -> int:
    """A bad file doesn't stop the others, but shows in the exit status."""
    status = 0
    for path in paths:
        try:
            handle(path)
        except EveflowError as error:
            _LOGGER.error("%s", error)
            status = 1
    return status


def _about_keyword_model(options: Options) -> dict[str, str]:
    folder = keyword_model_dir(options)
    quantised = "int8" in KeywordFiles.find(folder).encoder.name
    quantisation = "int8" if quantised else "float"
    return {"model": folder.resolve().name, "quantisation": quantisation, "provider": CPU_PROVIDER}


def _about_parakeet(recognizer: "Recognizer") -> dict[str, str]:
    model = recognizer.model
    return {"model": model.name, "quantisation": model.quantisation, "provider": model.provider}


def _fields(event: WakeEvent) -> dict[str, Any]:
    return {
        "name": event.name,
        "phrase": event.phrase,
        "seconds": round(event.end / SAMPLE_RATE, 2),
        "score": round(event.score, 2),
        "threshold": round(event.threshold, 2),
        "heard": event.heard,
    }


def _line(event: WakeEvent) -> str:
    return (
        f"{event.end / SAMPLE_RATE:.2f} s: {'detected' if event.detected else 'near miss'} "
        f"{event.phrase!r}, score {event.score:.1f} (needs {event.threshold:.1f})"
        + _instead(event.heard)
    )


def _instead(heard: str | None) -> str:
    return f", heard {heard!r}" if heard else ""


def _shown(path: Path) -> str:
    """A name from an old Windows share need not be UTF-8."""
    return os.fsencode(path).decode(errors="replace")


def _print_json(fields: dict[str, Any]) -> None:
    print(json.dumps(fields), flush=True)
