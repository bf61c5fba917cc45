"""Tells a microphone's audio from a recording that is sent faster than it plays."""

from collections import deque

# Only the latest audio counts, so that the burst after a stall in the network is soon forgotten.
_WINDOW_SECONDS = 1.0
# Chunks come unevenly, so a microphone's may seem this much faster than real time.
_FASTEST_LIVE = 1.15


class Pace:
    """When a stream's latest audio arrived."""

    def __init__(self) -> None:
        self._arrivals: deque[tuple[float, float]] = deque()

    def note(self, audio_seconds: float, now: float) -> None:
        """So many seconds of audio have arrived in all."""
        self._arrivals.append((audio_seconds, now))
        while len(self._arrivals) > 1 and audio_seconds - self._arrivals[1][0] >= _WINDOW_SECONDS:
            self._arrivals.popleft()

    @property
    def is_live(self) -> bool:
        if not self._arrivals:
            return False
        (audio_then, then), (audio_now, now) = self._arrivals[0], self._arrivals[-1]
        return 0 < audio_now - audio_then <= _FASTEST_LIVE * (now - then)
