"""The answer to `describe`."""

import re

from wyoming.info import AsrModel, AsrProgram, Attribution, Info, WakeModel, WakeProgram

from .. import __version__
from ..options import DEFAULT_ASR_MODEL
from ..text import tidy
from .engines import Engines

_PROGRAM = "eveflow"
_NVIDIA = Attribution("NVIDIA", f"https://huggingface.co/{DEFAULT_ASR_MODEL}")
_K2_FSA = Attribution("k2-fsa", "https://github.com/k2-fsa/sherpa-onnx")


def describe(engines: Engines) -> Info:
    """What is served, even if its model is still missing: Home Assistant looks only at set-up."""
    options = engines.settings.options
    return Info(
        asr=[_asr_program(engines)] if options.serves_asr else [],
        wake=[_wake_program(engines)] if options.serves_wake else [],
    )


def advertised_phrase(text: str) -> str:
    """The phrase as on-device models write theirs: "OK, nabu!" gives "Okay Nabu".

    Home Assistant merges two satellites' wakes only if their phrases are the same string.
    """
    words = re.findall(r"[^\W_]+(?:'[^\W_]+)*", tidy(text).replace("’", "'"))
    return re.sub(r"\b(Ok|O K)\b", "Okay", " ".join(word.capitalize() for word in words))


def asr_model_name(engines: Engines) -> str:
    if engines.recognizer is None:
        return engines.settings.options.asr_model
    return engines.recognizer.model.name


def asr_languages(engines: Engines) -> list[str]:
    if engines.recognizer is None:
        from ..parakeet.languages import LANGUAGES

        return list(LANGUAGES)
    return list(engines.recognizer.parakeet.languages)


def _asr_program(engines: Engines) -> AsrProgram:
    name = asr_model_name(engines)
    model = AsrModel(name, _NVIDIA, True, name, None, asr_languages(engines))
    description = "Speech to text that favours your devices' names"
    return AsrProgram(
        _PROGRAM,
        _NVIDIA,
        True,
        description,
        __version__,
        [model],
        requires_external_vad=engines.settings.end_of_command == "client",
    )


def _wake_program(engines: Engines) -> WakeProgram:
    models = [
        WakeModel(
            name=target.phrase.name,
            attribution=_NVIDIA if engine.name == "parakeet" else _K2_FSA,
            installed=True,
            description=target.phrase.text,
            version=None,
            languages=[target.phrase.base_language],
            phrase=advertised_phrase(target.phrase.text),
        )
        for engine, target in engines.detector.phrases.targets
    ]
    return WakeProgram(_PROGRAM, _K2_FSA, True, "Wakes on typed phrases", __version__, models)
