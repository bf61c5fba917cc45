"""Where tests and benchmarks keep models, and find recordings."""

import os
from pathlib import Path

import platformdirs

# Built models and synthesised speech, kept between runs.
CACHE = Path(
    os.environ.get("EVEFLOW_TEST_CACHE") or platformdirs.user_cache_dir("wyoming-eveflow-tests")
)
# Recordings in `speech/`, a folder and a manifest.tsv for each set. Optional for tests.
TEST_DATA = Path(folder) if (folder := os.environ.get("EVEFLOW_TEST_DATA")) else None


def new_data_dir(path):
    """An empty data folder that shares the cache's models, so that they are built only once."""
    (CACHE / "models").mkdir(parents=True, exist_ok=True)
    path.mkdir(parents=True, exist_ok=True)
    (path / "models").symlink_to(CACHE / "models")
    return path
