"""What the operator chose, by flags or the environment."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import platformdirs

DEFAULT_ASR_MODEL = "nvidia/parakeet-tdt-0.6b-v3"

# The encoder is bound by memory bandwidth, so further threads mostly add heat.
_MOST_DEFAULT_THREADS = 4


def default_data_dir() -> Path:
    return platformdirs.user_data_path("wyoming-eveflow")


def default_threads(cpu_quota: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    limits = [cores or 1, _MOST_DEFAULT_THREADS]
    if cpu_quota.exists():  # a container's --cpus
        quota, period = cpu_quota.read_text().split()
        if quota != "max":
            limits.append(math.ceil(int(quota) / int(period)))
    return min(limits)


@dataclass(frozen=True)
class Options:
    """A field for each flag."""

    uri: str = "tcp://127.0.0.1:10300"
    data_dir: Path = field(default_factory=default_data_dir)
    only: str | None = None
    language: str | None = None
    wake: tuple[str, ...] = ()
    sensitivity: float = 0.5
    wake_model: Path | None = None
    wake_engine: str = "auto"
    hotwords: Path | None = None
    hotword_strength: float = 1.0
    sentences: tuple[Path, ...] = ()
    no_sentences: bool = False
    end_of_command: Literal["client", "server"] = "client"
    asr_model: str = DEFAULT_ASR_MODEL
    search: Literal["beam", "greedy"] = "beam"
    provider: str = "CPUExecutionProvider"
    threads: int = field(default_factory=default_threads)
    no_zeroconf: bool = False
    debug: bool = False

    @property
    def serves_wake(self) -> bool:
        return self.only != "asr"

    @property
    def serves_asr(self) -> bool:
        return self.only != "wake"

    @property
    def uses_parakeet(self) -> bool:
        return self.serves_asr or self.wake_engine == "parakeet"
