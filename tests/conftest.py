import os
from pathlib import Path

import pytest
from hypothesis import settings

from harness.paths import CACHE, new_data_dir
from wyoming_eveflow.errors import ModelError
from wyoming_eveflow.runtime import Runtime

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_SLOW_FIXTURES = {"model", "wake_model", "data_dir"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if _SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def model():
    from wyoming_eveflow.parakeet.install.store import DEFAULT_MODEL, load_parakeet

    return load_parakeet(DEFAULT_MODEL, CACHE, Runtime())


@pytest.fixture(scope="session")
def recognizer(model):
    from wyoming_eveflow.asr.recognizer import Recognizer

    return Recognizer(model)


@pytest.fixture(scope="session")
def wake_model():
    """The keyword model's folder."""
    from wyoming_eveflow.wake.direct.download import fetch_keyword_model

    if folder := os.environ.get("EVEFLOW_WAKE_MODEL"):
        return Path(folder)
    try:
        return fetch_keyword_model(CACHE)
    except ModelError as error:
        pytest.skip(f"no keyword model: {error}")


@pytest.fixture
def data_dir(tmp_path):
    return new_data_dir(tmp_path / "data")
