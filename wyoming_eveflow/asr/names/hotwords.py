"""Hotwords as users write them: in a file, or as an item with notes."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz.distance import OSA

from ...errors import EveflowError
from ...text import tidy

MAX_HOTWORDS = 20_000
MAX_NAME_LENGTH = 255
MAX_SOUNDS_LIKE = 8
MAX_WEIGHT = 5.0
MAX_FILE_BYTES = 8 << 20

_SOUNDS_LIKE, _WEIGHT = "sounds like", "weight"
_KEYS = {
    "soundslike": _SOUNDS_LIKE,
    "klingtwie": _SOUNDS_LIKE,
    "weight": _WEIGHT,
    "gewicht": _WEIGHT,
    "gewichtung": _WEIGHT,
}
# A key with one slip in it is understood. Not in its first letter, because of "height".
_MOST_SLIPS = 1
_KEYED = (
    re.compile(r"(?P<key>[^:=]{1,14})[:=](?P<value>.*)"),
    re.compile(r"(?P<key>\w+[ _-]+\w+) (?P<value>.+)"),
    re.compile(r"(?P<key>[^\W\d]+) ?(?P<value>.*)"),
)
_NUMBER = re.compile(r"[-−]?[0-9]*[.,]?[0-9]+")
_GAP_BEFORE_NOTE = re.compile(
    r"[ ,;](?=(?:sounds?[ _-]*like|klingt[ _-]*wie)\b|(?:weight|gewicht(?:ung)?) ?[:=\d])|\|",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Hotword:
    """A name as it is to be written. A weight of 0 or less drops it."""

    text: str
    sounds_like: tuple[str, ...] = ()
    weight: float | None = None

    @property
    def strength(self) -> float:
        return 1.0 if self.weight is None else self.weight

    def over(self, earlier: "Hotword | None") -> "Hotword":
        """With each kind of note that it lacks taken from an earlier listing of the name."""
        if earlier is None:
            return self
        weight = earlier.weight if self.weight is None else self.weight
        return Hotword(self.text, self.sounds_like or earlier.sounds_like, weight)


@dataclass(frozen=True)
class Refusal:
    """Why a hotword is not in use. `code` is for translation."""

    text: str
    code: str
    reason: str


def parse_hotword(text: str, notes: str | None = None) -> Hotword:
    """Reads "sounds like: ..." and "weight: ..." in the notes, or after a bar in the text."""
    parts = tidy(text).split("|")
    length = next((n for n in range(1, len(parts)) if _is_meant_as_note(parts[n])), len(parts))
    name, inline = "|".join(parts[:length]).strip(), "|".join(parts[length:])
    if inline and not _note(_GAP_BEFORE_NOTE.split(inline.strip())[0]):
        raise _invalid(
            name, f'has the note {inline.strip()[:40]!r}; use "sounds like:" or "weight:"'
        )
    sounds_like: list[str] = []
    weight = None
    for key, value in _notes([inline, *(notes or "").splitlines()]):
        if key == _SOUNDS_LIKE:
            sounds_like += filter(None, (s.strip(' "“”„') for s in re.split("[,;]", value)))
        else:
            weight = _parse_weight(name, value)
    if len(sounds_like) > MAX_SOUNDS_LIKE:
        raise _invalid(name, f'has more than {MAX_SOUNDS_LIKE} "sounds like" spellings')
    if any(len(spelling) > MAX_NAME_LENGTH for spelling in sounds_like):
        raise _invalid(name, f'has a "sounds like" of more than {MAX_NAME_LENGTH} characters')
    return Hotword(name, tuple(sounds_like), weight)


def read_hotwords(path: Path) -> tuple[list[Hotword], list[Refusal]]:
    """One name a line, such as `Siobhan | sounds like: shiv awn | weight: 2`, and the bad lines."""
    lines = [(n, line) for n, line in enumerate(_read_text(path).splitlines(), 1) if line.strip()]
    if len(lines) > MAX_HOTWORDS:
        raise _unusable(path, f"has {len(lines):,} names; the limit is {MAX_HOTWORDS:,}")
    hotwords, refused = [], []
    for number, line in lines:
        try:
            hotwords.append(parse_hotword(line))
        except EveflowError as error:
            reason = f"{path}, line {number}: {error}"
            refused.append(Refusal(tidy(line)[:MAX_NAME_LENGTH], error.code, reason))
    return [hotword for hotword in hotwords if hotword.text], refused


def _is_meant_as_note(after_bar: str) -> bool:
    """A bar may be part of a name, as in "Kitchen | Lamp"."""
    first = _GAP_BEFORE_NOTE.split(after_bar.strip())[0]
    return bool(_note(first) or re.match(r" *[^\W\d][\w ]*[:=]|\s+[0-9.,]+\s*$", after_bar))


def _notes(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """A line that doesn't start with a key is the user's own remark."""
    for line in lines:
        note = None
        for part in _GAP_BEFORE_NOTE.split(tidy(line).lstrip(" -*")):
            if found := _note(part):
                yield (note := found)
            elif note is None:
                break
            elif part.strip(" ,;"):  # more of the same, after a bar
                yield note[0], part


def _note(text: str) -> tuple[str, str] | None:
    """The key and the value, if the text starts with a key. Its colon may be missing."""
    for match in filter(None, (pattern.fullmatch(text.strip(" ,;")) for pattern in _KEYED)):
        typed, value = re.sub(r"[\W_]", "", match["key"]).lower(), match["value"].strip()
        for known, key in _KEYS.items():
            if typed[:1] == known[0] and OSA.distance(typed, known) <= _MOST_SLIPS:
                has_colon = match.re is _KEYED[0]
                # "Weight scale in the hall" is a remark.
                if has_colon or key == _SOUNDS_LIKE or _NUMBER.fullmatch(value):
                    return key, value
    return None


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
