"""A typed wake phrase, and what the user is told about it."""

import re
from dataclasses import dataclass
from typing import Literal

from ..errors import EveflowError
from ..text import fold, language_code, spoken_forms
from .sensitivity import DEFAULT_SENSITIVITY

# These bound the time that a phrase takes to prepare.
MAX_CHARACTERS = 100
MAX_SPELLINGS = 10


@dataclass(frozen=True)
class Phrase:
    name: str
    text: str
    spellings: tuple[str, ...] = ()
    sensitivity: float = DEFAULT_SENSITIVITY
    language: str = "en"

    @property
    def base_language(self) -> str:
        return language_code(self.language)

    def spoken(self) -> list[str]:
        """Each way to say the phrase, in lower-case words, the likeliest first."""
        if len(self.spellings) > MAX_SPELLINGS:
            raise EveflowError(f"it has more than {MAX_SPELLINGS} other spellings", "too-long")
        if any(len(written) > MAX_CHARACTERS for written in (self.text, *self.spellings)):
            raise EveflowError(f"it is longer than {MAX_CHARACTERS} characters", "too-long")
        if not any(character.isalnum() for character in self.text):
            raise EveflowError("it has no letters or digits to say", "empty")
        forms = [
            form
            for written in (self.text, *self.spellings)
            for form in spoken_forms(written, self.base_language)
            if form
        ]
        if not forms:
            raise EveflowError("it has no letters or digits to say", "empty")
        return list(dict.fromkeys(forms))


@dataclass(frozen=True)
class PhraseReport:
    """Whether a phrase is listened for, and by which engine. `code` is for translation."""

    name: str
    text: str
    state: Literal["ok", "weak", "refused"]
    code: str | None = None
    reason: str | None = None
    engine: str | None = None


def slug(text: str) -> str:
    """The name that a phrase is advertised under: "Hey, Zoë!" gives "hey_zoe"."""
    return "_".join(re.findall(r"[^\W_]+", fold(text).replace("'", "")))
