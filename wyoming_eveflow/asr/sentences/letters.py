"""The letters by which heard text and templates are compared.

Case, accents, punctuation and spacing are left out, so "per cent" is "percent". A number in digits
starts with a mark and keeps its sign and its point, so "2.5" is never "25", nor "2" and "5".
"""

import re
from functools import cache

from ...text import fold, number_words, spoken_forms

NUMBER_MARK = "#"

_PART = re.compile(
    r"(?P<number>(?:(?<!\w)-)?[0-9]+(?:[.,][0-9]+)*)|[^\W0-9_]+(?:'[^\W0-9_]+)*|[%$€£°&+]"
)
_OPEN_NUMBER = re.compile(r"(?P<digit>[0-9])(?P<point>[.,])?\Z|(?<!\w)-\Z")
# Templates spell out numbers up to about here, as in "twelve ounce", and the model may not.
_COUNTED = range(101)


def words_of(text: str) -> list[tuple[str, range]]:
    """Each word's letters, with its place in the text."""
    return [
        (_letters(part), range(*part.span())) for part in _PART.finditer(text.replace("’", "'"))
    ]


def letters_of(text: str, between_words: str = "") -> str:
    return between_words.join(letters for letters, _ in words_of(text))


def letters_of_digit(before: str, digit: str) -> str:
    """What one more digit adds to the letters of a text."""
    if (number := _OPEN_NUMBER.search(before[-2:])) is None:
        return NUMBER_MARK + digit
    if number["digit"]:
        return f".{digit}" if number["point"] else digit
    return f"{NUMBER_MARK}-{digit}"


def ways_to_write(text: str, language: str) -> list[str]:
    """The letters of the text as it stands, as it is said, and with its numbers in digits."""
    ways = [text, *spoken_forms(text, language)]
    numbers, pattern = counting_words(language)
    ways.append(pattern.sub(lambda match: numbers.get(letters_of(match[0]), match[0]), text))
    return list(filter(None, dict.fromkeys(map(letters_of, ways))))


@cache
def counting_words(language: str) -> tuple[dict[str, str], re.Pattern[str]]:
    """The digits for the letters of each number word, and a pattern that finds such words."""
    said = {number_words(number, language): str(number) for number in _COUNTED}
    longest_first = sorted(said, key=len, reverse=True)
    choices = "|".join(words.replace(" ", "[ -]") for words in longest_first)
    pattern = re.compile(rf"\b((?:{choices}))\b", re.IGNORECASE)
    return {letters_of(words): digits for words, digits in said.items()}, pattern


def _letters(part: re.Match[str]) -> str:
    if part["number"]:
        return NUMBER_MARK + part[0].replace(",", ".")
    return fold(part[0]).replace("'", "")
