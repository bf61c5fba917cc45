"""A log for what clients cause, which no client can flood."""

import logging
import time
from collections import Counter, defaultdict, deque

_LOGGER = logging.getLogger(__name__)

# Enough to see a mistake through a few tries, and under 1 MB a day for each kind.
_LINES = 10
_PERIOD_SECONDS = 10 * 60
_LONGEST_LINE = 500


class LimitedLog:
    """Writes a few lines of each kind in a period, and counts the rest."""

    def __init__(self) -> None:
        self._written_at: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=_LINES))
        self._left_out: Counter[str] = Counter()

    def warning(self, kind: str, line: str) -> None:
        """`kind` is one of a fixed few, such as an error's code, and never a client's text."""
        self._write(kind, line, logging.WARNING)

    def exception(self, kind: str, line: str) -> None:
        """Adds the traceback of the exception that is being handled."""
        self._write(kind, line, logging.ERROR)

    def _write(self, kind: str, line: str, level: int) -> None:
        now, written_at = time.monotonic(), self._written_at[kind]
        if len(written_at) == _LINES and now - written_at[0] < _PERIOD_SECONDS:
            self._left_out[kind] += 1
            return
        written_at.append(now)
        line = line[:_LONGEST_LINE]
        if count := self._left_out.pop(kind, 0):
            line += f" ({count} lines like this were left out)"
        elif len(written_at) == _LINES and now - written_at[0] < _PERIOD_SECONDS:
            line += " (more lines like this are left out for a while)"
        _LOGGER.log(level, "%s", line, exc_info=level == logging.ERROR)
