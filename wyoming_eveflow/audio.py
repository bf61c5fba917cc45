"""Any audio in, 16 kHz mono float samples out."""

import logging
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import numpy.typing as npt
import soxr

from .errors import EveflowError

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

_LOGGER = logging.getLogger(__name__)

SAMPLE_RATE = 16_000

Samples = npt.NDArray[np.float32]

_FORMAT_RANGES = {"rate": (4_000, 384_000), "width": (1, 4), "channels": (1, 32)}
# Channels that agree less than this would lose 6 dB or more in their mean, on a scale of -1 to 1.
_INVERTED_BELOW = -0.5


@dataclass(frozen=True)
class PcmFormat:
    """Interleaved little-endian integers, `width` bytes each."""

    rate: int
    width: int
    channels: int

    def __post_init__(self) -> None:
        for name, (lowest, highest) in _FORMAT_RANGES.items():
            value = getattr(self, name)
            if type(value) is not int or not lowest <= value <= highest:
                raise EveflowError(
                    f"The audio's {name} must be a whole number from {lowest} to {highest}, "
                    f"not {value!r:.40}",
                    "bad-audio",
                )


class PcmConverter:
    """Converts one stream. The result doesn't depend on where its bytes are cut into chunks."""

    def __init__(self, pcm_format: PcmFormat) -> None:
        self._format = pcm_format
        self._frame_bytes = pcm_format.width * pcm_format.channels
        self._downmixer = _Downmixer(pcm_format.rate, pcm_format.channels)
        self._split_frame = b""
        self._unsigned_votes = 0

    def convert(self, pcm: bytes, last: bool = False) -> Samples:
        pcm = self._split_frame + pcm
        whole = len(pcm) - len(pcm) % self._frame_bytes
        self._split_frame = pcm[whole:]
        frames = self._decode(pcm[:whole]).reshape(-1, self._format.channels)
        return self._downmixer.convert(frames, last)

    def _decode(self, pcm: bytes) -> Samples:
        width = self._format.width
        values: npt.NDArray[np.signedinteger]
        if width == 1:
            values = self._decode_bytes(np.frombuffer(pcm, np.uint8))
        elif width == 3:
            padded = np.zeros((len(pcm) // 3, 4), np.uint8)
            padded[:, 1:] = np.frombuffer(pcm, np.uint8).reshape(-1, 3)
            values = padded.view("<i4").ravel() >> 8
        else:
            values = np.frombuffer(pcm, f"<i{width}")
        return values.astype(np.float32) * np.float32(2.0 ** (1 - 8 * width))

    def _decode_bytes(self, values: npt.NDArray[np.uint8]) -> npt.NDArray[np.int8]:
        # Wyoming doesn't say whether 8-bit audio is signed: its converter writes signed bytes,
        # and its WAV reader passes unsigned ones on. Sound stays near its zero, which tells.
        near_middle = (values >= 64) & (values < 192)
        votes = self._unsigned_votes + np.cumsum(np.where(near_middle, 1, -1))
        if len(votes):
            self._unsigned_votes = int(votes[-1])
        return np.where(votes > 0, values ^ 128, values).view(np.int8)


class _Downmixer:
    """Turns frames of any rate and channel count into 16 kHz mono."""

    def __init__(self, rate: int, channels: int) -> None:
        self._stream = None if rate == SAMPLE_RATE else soxr.ResampleStream(rate, SAMPLE_RATE, 1)
        self._agreement = np.zeros(channels - 1)

    def convert(self, frames: Samples, last: bool) -> Samples:
        samples = frames[:, 0] if frames.shape[1] == 1 else self._mix(frames)
        if self._stream is not None:
            samples = self._stream.resample_chunk(samples, last)
        return samples

    def _mix(self, frames: Samples) -> Samples:
        """The channels' mean. One that has so far opposed the first is wired inverted."""
        first = frames[:, 0].astype(np.float64)
        total = first.copy()
        for index, other in enumerate(frames.T[1:].astype(np.float64)):
            margins = 2 * first * other - _INVERTED_BELOW * (first**2 + other**2)
            agreement = np.cumsum(np.append(self._agreement[index], margins))
            self._agreement[index] = agreement[-1]
            total += np.where(agreement[1:] < 0, -other, other)
        return np.asarray(total / frames.shape[1], np.float32)


def stream_file(path: Path) -> Generator[Samples]:
    """A file's audio, a second at a time, so that its length doesn't matter."""
    import av  # FFmpeg's libraries, which the server never needs

    try:
        # With no protocols, a playlist can't make FFmpeg open other files or addresses.
        with (
            path.open("rb") as file,
            av.open(file, "r", options={"protocol_whitelist": "none"}) as container,
        ):
            # Joined recordings may differ in their rate or channels.
            parts = groupby(
                _decode(container, path), lambda f: (f.rate, f.layout.nb_channels, f.format.name)
            )
            blocks = chain.from_iterable(_convert(part, *form[:2]) for form, part in parts)
            if (first := next(blocks, None)) is None:
                raise EveflowError(f"{path} holds no audio", "bad-audio")
            yield first
            yield from blocks
    except (av.FFmpegError, OSError) as error:
        if path.is_file() and not path.stat().st_size:
            message = f"{path} is empty"
        elif isinstance(error, av.error.PatchWelcomeError):
            message = f"Can't decode all of {path}: it may join recordings of different kinds"
        elif isinstance(error, av.FFmpegError):
            message = f"Can't decode {path}: {error.strerror}. Is it an audio file, and whole?"
        else:
            message = f"Can't read {path}: {error.strerror}"
        raise EveflowError(message, "bad-audio") from error


def _decode(container: "InputContainer", path: Path) -> Iterator["AudioFrame"]:
    """The first audio track's frames. A damaged packet is left out, with a warning."""
    import av

    if not container.streams.audio:
        return
    seconds, warned = 0.0, False
    for packet in container.demux(container.streams.audio[0]):
        try:
            for frame in packet.decode():
                seconds += frame.samples / frame.rate
                yield frame
        except av.InvalidDataError:
            # Between joined MP3 files lie their tags.
            if not warned and not bytes(packet).startswith((b"ID3", b"TAG", b"APETAGEX")):
                _LOGGER.warning("%s is damaged at %.1f s. What can be read is used", path, seconds)
                warned = True


def _convert(frames: Iterator["AudioFrame"], rate: int, channels: int) -> Iterator[Samples]:
    import av

    to_floats = av.AudioResampler("flt", frame_size=rate)
    downmixer = _Downmixer(rate, channels)
    for frame in chain(frames, [None]):
        if frame is not None:
            frame.pts = None  # the times of joined recordings start again
        for second in to_floats.resample(frame):
            values = np.asarray(second.to_ndarray(), np.float32).reshape(-1, channels)
            yield downmixer.convert(np.nan_to_num(values, posinf=1, neginf=-1), last=False)
    yield downmixer.convert(np.zeros((0, channels), np.float32), last=True)


def read_file(path: Path) -> Samples:
    return np.concatenate(list(stream_file(path)))
