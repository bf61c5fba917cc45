"""Rough pronunciations, which make "Yuffie" and "Eufy" look alike.

They only have to be the same for two spellings of one sound, so one set of rules serves every
language. Capitals stand for sounds with no letter of their own.
"""

import re
from collections.abc import Sequence

from anyascii import anyascii

from .text import fold

_GREEK_AND_CYRILLIC = map(chr, range(0x370, 0x500))
# anyascii follows the standards for writing these, whose "kh", "zh" and "y" English reads wrongly.
_AS_ENGLISH_READS = dict(zip("єїжхщыυχ", ("ye", "yi", "j", "h", "sh", "i", "u", "h"), strict=True))
_TO_LATIN = str.maketrans(
    {letter: anyascii(letter).replace("'", "") for letter in [*_GREEK_AND_CYRILLIC, "'"]}
    | _AS_ENGLISH_READS
)
_LETTER_NAMES = dict(
    zip(
        "bcdefghjklmnpqrstuvwxyz",
        re.findall(
            r"\S+",
            "bee see dee ee ef jee aych jay kay el em en pee kyoo ar es tee yoo vee dubelyoo ex "
            "wai zee",
        ),
        strict=True,
    )
)
_RULES = [
    (re.compile(pattern), sound)
    for pattern, sound in (
        (r"\btw?o\b", "tu"),
        (r"\bone\b", "won"),
        (r"\bfour", "for"),
        (r"\bkn", "n"),
        (r"ng\b", "n"),
        (r"ai(?=[^aeiou\s])", "e"),
        (r"\bwr", "r"),
        (r"\bwh(?=o(?:le|m|se|\b))", "h"),
        (r"(?<![aeiou])a(?=lls?\b)", "o"),
        (r"\bx|\bps", "s"),
        (r"mb\b", "m"),
        (r"ph", "f"),
        (r"ch(?=[rl])", "k"),
        (r"t?ch|tsch", "C"),
        (r"sc?h|(?<=\w)[tc]i(?=[aou])", "S"),
        (r"th", "T"),
        (r"s?c(?=[eiy])|z", "s"),
        (r"qu", "kw"),
        (r"[cq]", "k"),
        (r"x", "ks"),
        (r"dg|g(?=e\b)", "j"),
        (r"igh", "ai"),
        (r"(?<=[aeiou])gh|(?<=\w)h(?![aeiouy])|(?<=[wgkrdb])h", ""),
        (r"(?<=[^aeiou\s])le\b", "el"),
        (r"(?<![aeiou])[iy](?=[^aeiouy\s]es?\b)", "ai"),
        (r"(?<=[aeiouy][^aeiouy\s])e(?=s?\b)|(?<=[aeiouy][^aeiouy\s]{2})e\b", ""),
        (r"\beu", "yu"),
        (r"e[ea]|ie|ey\b", "i"),
        (r"oo|ou|e[uw]|ue\b", "u"),
        (r"ay|e[iy]", "e"),
        (r"o[awe]|a[uw]", "o"),
        (r"\By", "i"),
        (r"([aeiou])[aeiou]+", r"\1"),
        (r" ", ""),
        (r"(.)\1+", r"\1"),
    )
]
# Each sound as a few traits. Two sounds share more of them the more easily they are confused, so
# a plain edit distance over traits counts "b" for "p" as a smaller slip than "b" for "s".
# Manner: K stop, F fricative, N nasal, L liquid, V vowel. Place: 1 lips, 2 teeth, 3 palate, 4 back,
# and for vowels 5 front, 6 back.
_TRAITS = str.maketrans(
    {
        "p": "K1p",
        "b": "K1b",
        "t": "K2p",
        "d": "K2b",
        "k": "K4p",
        "g": "K4b",
        "f": "F1p",
        "v": "F1b",
        "T": "F2p",
        "s": "F2s",
        "S": "F3s",
        "C": "K3s",
        "j": "K3b",
        "m": "N1n",
        "n": "N2n",
        "l": "Ll",
        "r": "Lr",
        "w": "L6",
        "y": "5",
        "h": "h",
        "i": "V5",
        "e": "Ve",
        "a": "Va",
        "o": "Vo",
        "u": "V6",
    }
)


def in_latin(text: str) -> str:
    """Lower-case Cyrillic and Greek, roughly as English would spell them."""
    return fold(text.replace("ё", "yo")).translate(_TO_LATIN)


def sounds_of(phrases: Sequence[str], language: str) -> list[str]:
    """For folded words separated by spaces. All phrases go through each rule at once, for speed."""
    text = "\n".join(phrases).translate(_TO_LATIN)
    if language == "en":
        text = re.sub(r"(?<!\S)\w(?!\S)", lambda m: _LETTER_NAMES.get(m[0], m[0]), text)
    for pattern, sound in _RULES:
        text = pattern.sub(sound, text)
    return text.split("\n") if phrases else []


def traits_of(phrases: Sequence[str], language: str) -> list[str]:
    return [sounds.translate(_TRAITS) for sounds in sounds_of(phrases, language)]


def consonants_of(phrases: Sequence[str], language: str) -> list[str]:
    """With a dot for each vowel. An "r" after one is left out, as in many accents."""
    vowels = "(?:[aeiouyhw]|(?<=[aeiou])r(?![aeiou]))+"
    return [re.sub(vowels, ".", sounds) for sounds in sounds_of(phrases, language)]
