"""Parakeet's languages, and the alphabet that each is written in."""

LANGUAGES = (
    "bg", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "hr", "hu", "it",
    "lt", "lv", "mt", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sv", "uk",
)  # fmt: skip
#: How many languages' word lists and compiled names stay in memory. Few homes speak more.
LANGUAGES_KEPT = 3
_ALPHABETS = {"bg": "CYRILLIC", "el": "GREEK", "ru": "CYRILLIC", "uk": "CYRILLIC"}


def alphabet_of(language: str) -> str:
    """As Unicode names it."""
    return _ALPHABETS.get(language, "LATIN")
