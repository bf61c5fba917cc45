"""Checks that a model fits this machine, before the kernel or a full disk says so less kindly."""

import shutil
from pathlib import Path

import psutil

from ...errors import ModelError

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_WORKING_MEMORY = 150_000_000


def require_memory(model_bytes: int) -> None:
    available = psutil.virtual_memory().available
    if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        unused = max(0, int(limit) - psutil.Process().memory_info().rss)
        available = min(available, unused)
    if available < (needed := model_bytes + _WORKING_MEMORY):
        raise ModelError(
            f"Too little memory for speech to text: it needs {needed / 1e9:.1f} GB, and "
            f"{available / 1e9:.1f} GB is free. Stop other programs, or serve only wake phrases "
            "here with --only wake"
        )


def require_disk(folder: Path, needed: int) -> None:
    if (free := shutil.disk_usage(folder).free) < needed:
        raise ModelError(
            f"Too little disk space to set up the speech model: it needs {needed / 1e9:.1f} GB "
            f"in {folder} for a few minutes, and {free / 1e9:.1f} GB is free"
        )
