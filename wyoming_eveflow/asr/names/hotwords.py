"""Hotwords as users write them: in a file, or as an item with notes."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ...errors import EveflowError
from ...text import tidy

MAX_HOTWORDS = 20_000
MAX_NAME_LENGTH = 255
MAX_SOUNDS_LIKE = 8
MAX_WEIGHT = 5.0
MAX_FILE_BYTES = 8 << 20

_KEY = r"(?:(sounds?[ _-]*like|klingt[ _-]*wie)|weight|gewicht(?:ung)?)\s*[:=]"
_NOTE = re.compile(rf"{_KEY}\s*(.*)", re.IGNORECASE)
_BAR_BEFORE_NOTE = re.compile(rf"\|(?= ?{_KEY})", re.IGNORECASE)
_GAP_BEFORE_NOTE = re.compile(rf"[ ,;|](?={_KEY})", re.IGNORECASE)


@dataclass(frozen=True)
class Hotword:
    """A name as it is to be written. A weight of 0 or less drops it."""

    text: str
    sounds_like: tuple[str, ...] = ()
    weight: float = 1.0


def parse_hotword(text: str, notes: str | None = None) -> Hotword:
    """Reads "sounds like: ..." and "weight: ..." in the notes, or after a bar in the text."""
    name, *inline = map(str.strip, _BAR_BEFORE_NOTE.sub("\n", tidy(text)).split("\n"))
    sounds_like: list[str] = []
    weight = 1.0
    for note in _notes([*inline, *(notes or "").splitlines()]):
        if note[1]:
            sounds_like += filter(None, (s.strip(' "“”„') for s in re.split("[,;|]", note[2])))
        else:
            weight = _parse_weight(name, note[2])
    if len(sounds_like) > MAX_SOUNDS_LIKE:
        raise _invalid(name, f'has more than {MAX_SOUNDS_LIKE} "sounds like" spellings')
    if any(len(spelling) > MAX_NAME_LENGTH for spelling in sounds_like):
        raise _invalid(name, f'has a "sounds like" of more than {MAX_NAME_LENGTH} characters')
    return Hotword(name, tuple(sounds_like), weight)


def read_hotwords(path: Path) -> list[Hotword]:
    """One name a line, such as `Siobhan | sounds like: shiv awn | weight: 2`."""
    lines = [(n, line) for n, line in enumerate(_read_text(path).splitlines(), 1) if line.strip()]
    if len(lines) > MAX_HOTWORDS:
        raise _unusable(path, f"has {len(lines):,} names; the limit is {MAX_HOTWORDS:,}")
    hotwords = []
    for number, line in lines:
        try:
            hotwords.append(parse_hotword(line))
        except EveflowError as error:
            raise EveflowError(f"{path}, line {number}: {error}", error.code) from error
    return [hotword for hotword in hotwords if hotword.text]


def _notes(lines: Iterable[str]) -> Iterable[re.Match[str]]:
    """A line that doesn't start with a key is the user's own remark."""
    noted = (note for line in lines if _NOTE.match(note := tidy(line).lstrip(" -*")))
    parts = (part for line in noted for part in _GAP_BEFORE_NOTE.sub("\n", line).split("\n"))
    return filter(None, (_NOTE.match(part.strip(" ,;|")) for part in parts))


def _parse_weight(name: str, value: str) -> float:
    try:
        weight = float(value.replace(",", ".").replace("−", "-"))
    except ValueError:
        weight = math.nan
    if not math.isfinite(weight) or weight > MAX_WEIGHT:
        raise _invalid(name, f"has the weight {value[:40]!r}; use a number up to {MAX_WEIGHT:g}")
    return weight


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise _unusable(path, f"can't be read: {error.strerror}") from error
    if len(content) > MAX_FILE_BYTES:
        raise _unusable(path, f"is larger than {MAX_FILE_BYTES >> 20} MB")
    not_utf8 = _unusable(path, "isn't UTF-8 text. Save it with the encoding UTF-8")
    if b"\0" in content:  # UTF-16 with no byte order mark would pass for UTF-8
        raise not_utf8
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise not_utf8 from error


def _invalid(name: str, problem: str) -> EveflowError:
    return EveflowError(f"The hotword {name[:MAX_NAME_LENGTH]!r} {problem}", "invalid-hotword")


def _unusable(path: Path, problem: str) -> EveflowError:
    return EveflowError(f"The hotword file {path} {problem}", "invalid-hotword-file")
