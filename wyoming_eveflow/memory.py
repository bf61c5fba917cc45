"""How much memory this process may still take, and errors that say when it is too little."""

import errno
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from .errors import ModelError

_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUP_ROOT = Path("/sys/fs/cgroup")
# Native libraries and Python's threads have no exception type for it.
_FAILED_ALLOCATION = re.compile(
    "bad_alloc|cannot allocate memory|failed to allocate|failed to map segment|start new thread",
    re.IGNORECASE,
)
_ADVICE = (
    "Stop other programs, or give this one more memory. --only wake serves wake phrases alone, "
    "with far less"
)


class MemoryShortage(ModelError):
    """A model doesn't fit in memory. Its files are not at fault."""


def require_memory(needed: int, purpose: str) -> None:
    """Checked ahead, because the kernel kills a process that takes too much, without a word."""
    if (free := available_memory()) < needed:
        raise MemoryShortage(
            f"Too little memory for {purpose}: it needs {needed / 1e6:.0f} MB, and "
            f"{free / 1e6:.0f} MB is free. {_ADVICE}"
        )


def available_memory() -> int:
    """In bytes: the least that the machine, a container or service, or `ulimit` leaves."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *(limit - used.rss for limit in _cgroup_limits())]
    if psutil.LINUX:
        for kind, taken in ((psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                room.append(limit - taken)
    return max(0, min(room))


def _cgroup_limits() -> Iterator[int]:
    """The limits of this process's control group and of those above it, in version 1 or 2."""
    files = {"": ("", "memory.max"), "memory": ("memory", "memory.limit_in_bytes")}
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller in files:
            mount, name = files[controller]
            group = Path(path.lstrip("/"))
            for folder in (group, *group.parents):
                with suppress(OSError, ValueError):  # no such file, or "max"
                    yield int((_CGROUP_ROOT / mount / folder / name).read_text())


@contextmanager
def reporting_shortage(purpose: str) -> Iterator[None]:
    """Turns an error that a failed allocation caused into a `MemoryShortage`."""
    try:
        yield
    except MemoryShortage:
        raise
    except Exception as error:
        if _is_failed_allocation(error):
            raise MemoryShortage(f"Too little memory for {purpose}. {_ADVICE}") from error
        raise


def _is_failed_allocation(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) == errno.ENOMEM
        or bool(_FAILED_ALLOCATION.search(str(error)))
        or _is_failed_allocation(error.__cause__)
    )
