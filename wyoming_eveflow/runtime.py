"""onnxruntime sessions, set up for a server that idles most of the day."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import onnxruntime

from .errors import ModelError

CPU_PROVIDER = "CPUExecutionProvider"

Session: TypeAlias = onnxruntime.InferenceSession


class Cancelled(Exception):
    """The work was abandoned through its `Cancellation`."""


class Cancellation:
    """Stops an inference from another thread, even in the middle of a graph."""

    def __init__(self) -> None:
        self.run_options = onnxruntime.RunOptions()
        # A terminated run is logged as an error otherwise.
        self.run_options.log_severity_level = 4

    def cancel(self) -> None:
        self.run_options.terminate = True

    def check(self) -> None:
        if self.run_options.terminate:
            raise Cancelled

    def run(self, session: Session, inputs: Mapping[str, Any]) -> Any:
        """The session's outputs."""
        try:
            return session.run(None, inputs, self.run_options)
        except Exception:
            self.check()
            raise


@dataclass(frozen=True)
class Runtime:
    """Where graphs run, and on how many threads."""

    threads: int = 1
    provider: str = CPU_PROVIDER

    def __post_init__(self) -> None:
        available = onnxruntime.get_available_providers()
        if self.provider not in available:
            raise ModelError(
                f"This onnxruntime has no provider {self.provider!r}. "
                f"It has: {', '.join(available)}"
            )

    def open(self, path: Path, edited: bytes | None = None) -> Session:
        """An `edited` graph stands in for the file's own, and uses the weights beside it."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self.threads
        options.log_severity_level = 4
        # Its arena never gives back what the longest utterance took.
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        # Threads spin between the operators of a run, and sleep as soon as it ends.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        if edited:
            key = "session.model_external_initializers_file_folder_path"
            options.add_session_config_entry(key, str(path.resolve().parent))
        try:
            return Session(edited or path, options, providers=[self.provider])
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(f"Can't load {path}: {error}") from error
