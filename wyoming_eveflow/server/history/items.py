"""The things that were heard: wakes, near misses and commands."""

import io
import secrets
import time
import wave
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import numpy.typing as npt

from ...audio import SAMPLE_RATE, Samples

#: As long as Home Assistant listens for a command. Of anything longer, the end is kept.
LONGEST_AUDIO = 15 * SAMPLE_RATE
#: Of a dictation, the start is kept.
LONGEST_TEXT = 500

_FULL_SCALE = 1 << 15
# Resampling rounds a flat top off a little.
_CLIPPED_ABOVE = 0.98
# A few samples at full scale are a knock. A hundredth of a second of them is a voice too loud.
_MOST_CLIPPED = SAMPLE_RATE // 100
# -40 dBFS at the peak, where a voice at an ordinary level reaches -12.
_FAINT_BELOW = 0.01


class Meter:
    """Tells whether audio was clipped or very faint, without keeping it."""

    def __init__(self) -> None:
        self._peak = 0.0
        self._clipped = 0

    def add(self, samples: Samples) -> "Meter":
        sizes = np.abs(samples)
        self._peak = max(self._peak, float(sizes.max(initial=0)))
        self._clipped += int(np.count_nonzero(sizes > _CLIPPED_ABOVE))
        return self

    @property
    def problem(self) -> str | None:
        if self._clipped > _MOST_CLIPPED:
            return "clipped"
        return "faint" if self._peak < _FAINT_BELOW else None


class Recording:
    """Audio at 16 bits, which halves its memory."""

    def __init__(self, samples: Samples) -> None:
        scaled = np.round(samples[-LONGEST_AUDIO:] * _FULL_SCALE)
        self._pcm: npt.NDArray[np.int16] = scaled.clip(-_FULL_SCALE, _FULL_SCALE - 1).astype("<i2")

    @property
    def samples(self) -> Samples:
        return self._pcm.astype(np.float32) / np.float32(_FULL_SCALE)

    def wav(self) -> bytes:
        content = io.BytesIO()
        with wave.open(content, "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
            file.writeframes(self._pcm.tobytes())
        return content.getvalue()


@dataclass(kw_only=True, eq=False)
class Item:
    """Its id is random, so that a page can't mistake it for one from before a restart."""

    recording: Recording | None = field(default=None, repr=False)
    #: "clipped" or "faint".
    audio_problem: str | None = None
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    heard_at: float = field(default_factory=time.monotonic)

    @property
    def kind(self) -> str:
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        """With an age and no time, since the two machines' clocks may differ."""
        data = {**vars(self), "kind": self.kind}
        data["has_audio"] = data.pop("recording") is not None
        data["age"] = round(time.monotonic() - data.pop("heard_at"), 2)
        return data


@dataclass(kw_only=True, eq=False)
class HeardPhrase(Item):
    """A wake or a near miss."""

    name: str
    phrase: str
    score: float
    threshold: float
    #: The models' own transcripts of it, the best first.
    heard: tuple[str, ...]

    @property
    def kind(self) -> str:
        return "wake" if self.score >= self.threshold else "near_miss"


@dataclass(kw_only=True, eq=False)
class HeardCommand(Item):
    """A transcription. Its texts are those of `Decoded`."""

    text: str
    free_text: str
    plain_text: str
    language: str | None
    wait_ms: float | None = None
    #: While a name is taught, whether the text has it.
    has_name: bool | None = None

    def __post_init__(self) -> None:
        self.text, self.free_text, self.plain_text = (
            text[:LONGEST_TEXT] for text in (self.text, self.free_text, self.plain_text)
        )

    @property
    def kind(self) -> str:
        return "command"
