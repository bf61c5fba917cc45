"""Any audio in, 16 kHz mono float samples out."""

from pathlib import Path

import numpy as np
import numpy.typing as npt
import soundfile
import soxr

SAMPLE_RATE = 16_000

Samples = npt.NDArray[np.float32]


def read_file(path: Path) -> Samples:
    frames, rate = soundfile.read(path, dtype="float32", always_2d=True)
    samples: Samples = soxr.resample(frames.mean(axis=1), rate, SAMPLE_RATE)
    return samples
