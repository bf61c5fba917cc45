"""The models that the wake benchmarks run, loaded once."""

import os
from functools import cache
from pathlib import Path

from benchmarks.wake.result_cache import cache_parakeet_encoder
from harness import paths
from wyoming_eveflow.parakeet.install.store import DEFAULT_MODEL, load_parakeet
from wyoming_eveflow.parakeet.speech_model import Parakeet
from wyoming_eveflow.runtime import Runtime
from wyoming_eveflow.wake.direct.download import fetch_keyword_model


def keyword_model_dir():
    folder = os.environ.get("EVEFLOW_WAKE_MODEL")
    return Path(folder) if folder else fetch_keyword_model(paths.CACHE)


@cache
def parakeet(cached):
    model = load_parakeet(DEFAULT_MODEL, paths.CACHE, Runtime(threads=1))
    if cached:
        cache_parakeet_encoder(model)
    return Parakeet(model)
