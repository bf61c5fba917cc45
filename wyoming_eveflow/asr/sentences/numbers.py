"""The ways to say the numbers of a range, each with a way to write it that the matcher takes."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from hassil.intents import RangeFractionType, RangeSlotList
from hassil.numbers import get_rbnf_engine
from unicode_rbnf import FormatPurpose

from ...errors import EveflowError
from ...text import number_words

MAX_NUMBERS = 10_001

# What people say, and the number rules that the matcher uses lack.
_AND_A_HALF = {
    "de": "einhalb",
    "en": "and a half",
    "es": "y medio",
    "fr": "et demi",
    "it": "e mezzo",
    "nl": "en een half",
    "pt": "e meio",
}
_SHORTER_WAYS = {
    "de": [(r"^ein(?=\W?(hundert|tausend))", "")],
    "en": [
        (r"^one(?= (hundred|thousand))", "a"),
        (r"^one (?=hundred)", ""),
        (r"(?<=hundred) ", " and "),
    ],
}


def numbers_in(definition: Mapping[str, Any]) -> list[float]:
    """Raises `EveflowError` if the range has none, or too many."""
    start, stop, step = definition["from"], definition["to"], definition["step"]
    fractions = RangeFractionType(kind) if (kind := definition["fractions"]) else None
    count = ((stop - start) // step + 1) * (1 + len(RangeFractionType.get_fractions(fractions)))
    if not 0 < count <= MAX_NUMBERS:
        raise EveflowError(f"the range {start} to {stop} must hold 1 to {MAX_NUMBERS:,} numbers")
    return list(RangeSlotList(None, start, stop, step, fraction_type=fractions).get_numbers())


def ways_to_say(
    number: float, language: str, digits: bool, words: bool
) -> Iterator[tuple[str, str]]:
    """Pairs of heard and written text. The flags say which the range accepts."""
    figures = str(round(number, 1))
    spelled = _spelled(number, language, FormatPurpose.CARDINAL)
    usual = figures if digits or not spelled else spelled[0]
    yield figures, usual
    yield from ((said, said if words else usual) for said in spelled)
    others = [f"{round(number, 1):,}"]
    if number != int(number):
        if number % 1 == 0.5 and language in _AND_A_HALF:
            others.append(f"{number_words(int(number), language)} {_AND_A_HALF[language]}")
    elif abs(number) >= 100:
        others += _spelled(number, language, FormatPurpose.YEAR) + spelled
        for pattern, replacement in _SHORTER_WAYS.get(language, ()):
            others += [re.sub(pattern, replacement, said) for said in others]
    yield from ((said, usual) for said in dict.fromkeys(others) if said not in (figures, *spelled))


def _spelled(number: float, language: str, purpose: FormatPurpose) -> list[str]:
    with suppress(ValueError):  # some languages have no rules, or none for years
        result = get_rbnf_engine(language).format_number(number, purpose)
        return list(dict.fromkeys([result.text, *result.text_by_ruleset.values()]))
    return []
