"""The sets of recordings in EVEFLOW_TEST_DATA."""

import csv
from dataclasses import dataclass
from pathlib import Path

import soundfile

from harness.paths import TEST_DATA
from wyoming_eveflow.audio import SAMPLE_RATE, read_file


@dataclass(frozen=True)
class Clip:
    path: Path
    text: str
    seconds: float
    row: dict

    @property
    def samples(self):
        # FFmpeg decodes Opus at 48 kHz only, and figures must not move with a resampler.
        samples, rate = soundfile.read(self.path, dtype="float32")
        return samples if rate == SAMPLE_RATE and samples.ndim == 1 else read_file(self.path)


def clips(name):
    """A set of recordings, or none when there is no test data."""
    if TEST_DATA is None:
        return []
    folder = TEST_DATA / "speech" / name
    with (folder / "manifest.tsv").open(encoding="utf-8") as manifest:
        rows = csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [
            Clip(folder / row["path"], row.get("text", ""), float(row["seconds"]), row)
            for row in rows
        ]
