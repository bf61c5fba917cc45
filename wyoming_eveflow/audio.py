"""Any audio in, 16 kHz mono float samples out."""

from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt
import soxr

from .errors import EveflowError

SAMPLE_RATE = 16_000

Samples = npt.NDArray[np.float32]

_FORMAT_RANGES = {"rate": (4_000, 384_000), "width": (1, 4), "channels": (1, 32)}
_LONGEST_HEADER = 4096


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
        self._resampler = _Resampler(pcm_format.rate)
        self._split_frame = b""
        self._unsigned_votes = 0

    def convert(self, pcm: bytes, last: bool = False) -> Samples:
        pcm = self._split_frame + pcm
        whole = len(pcm) - len(pcm) % self._frame_bytes
        self._split_frame = pcm[whole:]
        frames = self._decode(pcm[:whole]).reshape(-1, self._format.channels)
        return self._resampler.convert(frames, last)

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


class _Resampler:
    def __init__(self, rate: int) -> None:
        self._stream = None if rate == SAMPLE_RATE else soxr.ResampleStream(rate, SAMPLE_RATE, 1)

    def convert(self, frames: Samples, last: bool) -> Samples:
        channels = frames.shape[1]
        # A product, because mean() is ten times slower along so short an axis.
        samples: Samples = (
            frames[:, 0] if channels == 1 else frames @ np.full(channels, 1 / channels, np.float32)
        )
        if self._stream is not None:
            samples = self._stream.resample_chunk(samples, last)
        return samples


def stream_file(path: Path) -> Generator[Samples]:
    """A file's audio, a second at a time, so that its length doesn't matter."""
    import soundfile  # 6 MB that the server never needs

    try:
        # Opened here because libsndfile calls every failure to open a "System error".
        with path.open("rb") as file, soundfile.SoundFile(file.fileno(), closefd=False) as sound:
            if not sound.frames and path.stat().st_size > _LONGEST_HEADER:
                raise EveflowError(
                    f"The header of {path} says that it holds no audio, as after an interrupted "
                    "recording. Repair it with: ffmpeg -i FILE out.wav",
                    "bad-audio",
                )
            resampler = _Resampler(sound.samplerate)
            last = False
            while not last:
                frames = sound.read(sound.samplerate, dtype="float32", always_2d=True)
                last = not len(frames)
                yield resampler.convert(np.nan_to_num(frames, posinf=1, neginf=-1), last)
    except OSError as error:
        raise EveflowError(f"Can't read {path}: {error.strerror}", "bad-audio") from error
    except soundfile.LibsndfileError as error:
        if not path.stat().st_size:
            raise EveflowError(f"{path} is empty", "bad-audio") from error
        raise EveflowError(
            f"Can't decode {path}: {error.error_string} WAV, FLAC, MP3, Ogg (Vorbis or Opus) and "
            "AIFF work. Convert others, such as M4A or WebM, with: ffmpeg -i FILE out.wav",
            "bad-audio",
        ) from error


def read_file(path: Path) -> Samples:
    return np.concatenate(list(stream_file(path)))
