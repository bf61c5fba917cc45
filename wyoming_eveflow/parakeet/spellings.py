"""The ways in which a name or phrase may be said, and in which Parakeet may spell it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import EveflowError
from ..pronunciation import in_latin
from ..text import fold, spoken_forms
from .languages import alphabet_of
from .vocabulary import Vocabulary, alphabets, spelling

_UMLAUTS_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class Spellings(NamedTuple):
    """One text's spoken forms and spellings, each with the likeliest first."""

    #: Folded words separated by spaces.
    forms: tuple[str, ...]
    #: Folded letters and digits alone.
    spellings: tuple[str, ...]


def spellings_of(
    text: str, sounds_like: Sequence[str], vocabulary: Vocabulary, language: str
) -> Spellings:
    """Raises `EveflowError` if the model can write none."""
    forms = [form for way in (text, *sounds_like) for form in _forms(way, language)]
    if not forms:
        raise EveflowError("It has no letters or digits.", "nothing-to-say")
    writable = {form: s for form in forms if vocabulary.letters.issuperset(s := spelling(form))}
    if not writable:
        raise EveflowError("The speech model doesn't know its letters.", "unwritable")
    if not text.isascii() and alphabet_of(language) == "LATIN":
        # The model won't change alphabet for one name, so "Пётр" is heard as "Pyotr".
        foreign = [form for form in spoken_forms(text, language) if alphabets(form) - {"LATIN"}]
        writable |= {form: spelling(form) for form in map(in_latin, foreign) if spelling(form)}
    spellings = [*writable.values(), spelling(text) if forms[0] in writable else ""]
    return Spellings(tuple(writable), tuple(filter(None, dict.fromkeys(spellings))))


def _forms(text: str, language: str) -> list[str]:
    forms = spoken_forms(text, language)
    if not text.isascii():
        forms += [form.translate(_UMLAUTS_SPELLED_OUT) for form in forms]
    if language == "de":
        forms += [re.sub("(?<![aeq])([aou])e", r"\1", form) for form in forms]
    return [fold(form) for form in dict.fromkeys(forms)]
