"""Folding, and the ways in which a written name can be said."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import islice, product

from anyascii import anyascii
from unicode_rbnf import FormatPurpose, RbnfEngine

# Readings multiply with each number in a name, and every form costs search time.
MAX_FORMS = 8

_APOSTROPHES = str.maketrans(dict.fromkeys("‘’ʼ`´′", "'"))
_ZERO_WIDTH = "\xad\u200b\u200e\u200f\u2060\ufeff"
# Letters that Unicode doesn't take apart into a base and an accent. Phrases are advertised
# under folded names, which Home Assistant stores, so this set must not change.
_UNDIVIDED_LETTERS = "æœøłđðħı"
# Letters of their own, although Unicode does.
_WHOLE_LETTERS = "йї"

_PART = re.compile(
    r"""(?P<ordinal>[0-9]{1,3})(?:(?:st|nd|rd|th|ST|ND|RD|TH|er|ère|ème|e)\b|[ºª]|\.(?=\s+\w))
      | (?P<number>[0-9]+(?:[.,][0-9]+)?)
      | (?P<initials>(?:[^\W\d_]\.)+[^\W\d_]\b)
      | (?P<word>[^\W\d_]+(?:'[^\W\d_]+)*)
      | (?P<symbol>[&+%])""",
    re.VERBOSE,
)
_SYMBOLS = {
    "de": {"&": "und", "%": "prozent", ".": "komma"},
    "en": {"&": "and", "%": "percent", ".": "point"},
    "es": {"&": "y", "+": "más", "%": "por ciento", ".": "coma"},
    "fr": {"&": "et", "%": "pour cent", ".": "virgule"},
    "it": {"&": "e", "+": "più", "%": "per cento", ".": "virgola"},
    "nl": {"&": "en", "%": "procent", ".": "komma"},
    "pl": {"&": "i", "%": "procent", ".": "przecinek"},
    "pt": {"&": "e", "+": "mais", "%": "por cento", ".": "vírgula"},
    "ru": {"&": "и", "+": "плюс", "%": "процентов", ".": "и"},
}
# Capitals up to this length may be spelled out ("HVAC"). Longer ones are a shouted word.
_LONGEST_ACRONYM = 4
# In digits. A longer number is a serial number, which is read digit by digit.
_LONGEST_NUMBER = 6


def tidy(text: str) -> str:
    """Composed accents and single spaces, with no invisible control characters."""
    visible = (c for c in text if c.isspace() or not _is_invisible(c))
    return " ".join(unicodedata.normalize("NFC", "".join(visible)).split())


def _is_invisible(character: str) -> bool:
    """Whether it is a control character. Joiners aren't, since they hold an emoji together."""
    return unicodedata.category(character) in ("Cc", "Cs") or character in _ZERO_WIDTH


def fold(text: str) -> str:
    """The same text for spellings that differ in case, accents or the kind of apostrophe."""
    if text.isascii():
        return text.lower().replace("`", "'")
    return "".join(map(_fold_character, unicodedata.normalize("NFC", text).translate(_APOSTROPHES)))


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if character.lower() in _WHOLE_LETTERS:
        return character.lower()
    parts = unicodedata.normalize("NFKD", character).casefold()
    letters = (c for c in parts if not unicodedata.combining(c))
    return "".join(anyascii(c) if c in _UNDIVIDED_LETTERS else c for c in letters)


def language_code(tag: str) -> str:
    """ "en" for "en-GB" or "en_US"."""
    return re.split("[-_]", tag.strip().lower())[0]


def spoken_forms(text: str, language: str = "en") -> list[str]:
    """Lower-case words separated by spaces, likeliest first. Empty if nothing can be said."""
    # Symbols such as ™ would turn into letters when normalised.
    text = "".join(" " if unicodedata.category(c) == "So" else c for c in text)
    text = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES))
    text = "".join(c for c in text if unicodedata.category(c) not in ("Cf", "Mn"))
    parts = [said for part in _PART.finditer(text) if (said := _readings(part, language))]
    if not parts:
        return []
    return _unique(islice(map(" ".join, _combinations(parts)), 2 * MAX_FORMS))[:MAX_FORMS]


def _combinations(parts: list[list[str]]) -> Iterator[Iterable[str]]:
    """The usual reading of every part, then one part changed at a time, then the rest."""
    usual = [readings[0] for readings in parts]
    yield usual
    for index, readings in enumerate(parts):
        for other in readings[1:]:
            yield [*usual[:index], other, *usual[index + 1 :]]
    yield from product(*parts)


def _readings(part: re.Match[str], language: str) -> list[str]:
    if word := part["word"]:
        return _word_readings(word)
    if digits := part["number"]:
        return _number_readings(digits, language)
    if digits := part["ordinal"]:
        ordinals = ordinal_words(int(digits), language)
        return ordinals + _number_readings(digits, language) if "." in part[0] else ordinals
    if initials := part["initials"]:
        letters = initials.lower().split(".")
        return ["".join(letters), " ".join(letters)]
    return _symbol(part["symbol"], language)


def _symbol(symbol: str, language: str) -> list[str]:
    words = {"+": "plus", **_SYMBOLS.get(language, {})}
    return [words[symbol]] if symbol in words else []


def _word_readings(word: str) -> list[str]:
    if word.islower() or word.istitle():
        return [word.lower()]
    if word.isupper() and word.isalpha() and len(word) <= _LONGEST_ACRONYM:
        return [word.lower(), " ".join(word.lower())]
    humps = "".join(
        f" {c}" if c.isupper() and before.islower() else c
        for before, c in zip(f" {word}", word, strict=False)
    )
    return _unique([word.lower(), humps.lower()])


def _number_readings(digits: str, language: str) -> list[str]:
    whole, _, fraction = digits.replace(",", ".").partition(".")
    if fraction:
        start, end = _number_readings(whole, language)[0], _digit_by_digit(fraction, language)
        return [" ".join([start, *point, end]) for point in (_symbol(".", language), [])]
    one_by_one = _digit_by_digit(digits, language)
    if len(digits) > _LONGEST_NUMBER:
        return [one_by_one]
    readings = [number_words(int(digits), language)]
    if len(digits) in (3, 4) and digits[0] != "0" and digits[-2] != "0":
        readings.append(
            " ".join(number_words(int(n), language) for n in (digits[:-2], digits[-2:]))
        )
    if len(digits) > 2 or digits[0] == "0":
        readings.append(one_by_one)
    if language == "en" and len(digits) > 1:
        readings += [r.replace("hundred ", "hundred and ").replace("zero", "oh") for r in readings]
    return _unique(readings)


def _digit_by_digit(digits: str, language: str) -> str:
    return " ".join(number_words(int(digit), language) for digit in digits)


@lru_cache(maxsize=8192)
def number_words(number: int, language: str) -> str:
    """A number as one counts: German "eins", never the article "ein"."""
    return _plain(_engine(language).format_number(number).text)


@lru_cache(maxsize=1024)
def ordinal_words(number: int, language: str) -> list[str]:
    try:
        result = _engine(language).format_number(number, FormatPurpose.ORDINAL)
    except ValueError:  # CLDR has no ordinals for some languages
        return [number_words(number, language)]
    return _unique(map(_plain, [result.text, *result.text_by_ruleset.values()]))


@cache
def _engine(language: str) -> RbnfEngine:
    known = language in RbnfEngine.get_supported_languages()
    return RbnfEngine.for_language(language if known else "en")


def _plain(words: str) -> str:
    return " ".join(
        re.findall(r"[\w']+", words.replace("\xad", "").translate(_APOSTROPHES).lower())
    )


def _unique(items: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(items))
