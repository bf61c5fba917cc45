"""A request's audio, kept as bytes until there is enough to be worth converting."""

from typing import Any

import numpy as np
from wyoming.event import Event

from ..audio import SAMPLE_RATE, PcmConverter, PcmFormat, Samples
from ..errors import EveflowError
from .net.framing import ProtocolError
from .net.slots import Activity


class AudioBuffer:
    """Takes chunks in any format and gives samples. It counts them as the client's activity."""

    def __init__(self, activity: Activity) -> None:
        self._activity = activity
        self._format: tuple[Any, Any, Any] | None = None
        self._converter: PcmConverter | None = None
        self._bytes_per_second = 1
        self._pcm = bytearray()
        self._converted: list[Samples] = []

    @property
    def waiting(self) -> int:
        """About how many samples `take` would give."""
        return len(self._pcm) * SAMPLE_RATE // self._bytes_per_second + sum(
            map(len, self._converted)
        )

    def add(self, chunk: Event) -> None:
        data = chunk.data
        pcm_format = data.get("rate"), data.get("width"), data.get("channels")
        if pcm_format != self._format:
            self._change_format(*pcm_format)
            self._format = pcm_format
        pcm = chunk.payload or b""
        self._pcm += pcm
        self._activity.add_audio(len(pcm) / self._bytes_per_second)

    def take(self, last: bool = False) -> Samples:
        """A second at most, so that streams take turns at the workers; all of it, if `last`."""
        parts, self._converted = self._converted, []
        if self._converter is not None:
            count = len(self._pcm) if last else self._bytes_per_second
            parts.append(self._converter.convert(bytes(self._pcm[:count]), last))
            del self._pcm[:count]
        if last:
            self._format = self._converter = None
        return np.concatenate(parts) if parts else np.zeros(0, np.float32)

    def _change_format(self, rate: Any, width: Any, channels: Any) -> None:
        try:
            converter = PcmConverter(PcmFormat(rate, width, channels))
        except EveflowError as error:
            raise ProtocolError(str(error), error.code) from error
        self._converted = [self.take(last=True)]
        self._converter = converter
        self._bytes_per_second = rate * width * channels
