"""A loaded Parakeet, as both speech to text and wake phrases use it."""

from ..errors import EveflowError
from ..text import language_code
from .languages import LANGUAGES
from .transducer import Model
from .vocabulary import Vocabulary

_RUSSIAN_LETTERS = frozenset("абвгдежзиклмнопрстуфхцчшщыэюя")


class Parakeet:
    """The model's graphs, its vocabulary, and the languages that it knows."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.vocabulary = Vocabulary(model.pieces)
        # Model files don't list their languages. English ones have only stray Cyrillic letters.
        self.languages = LANGUAGES if self.vocabulary.letters >= _RUSSIAN_LETTERS else ("en",)

    def resolve_language(self, tag: str | None) -> str | None:
        """The code for a tag such as "en-GB". Raises `EveflowError` if the model lacks it."""
        if not tag:
            return None
        code = language_code(tag)
        if code not in self.languages:
            raise EveflowError(
                f"The speech model doesn't know the language {tag[:40]!r}. "
                f"It knows: {', '.join(self.languages)}",
                "unsupported-language",
            )
        return code
