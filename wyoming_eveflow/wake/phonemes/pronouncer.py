"""The likely ways to say a typed phrase. `python -m benchmarks.wake.fit_pronouncer` fits it."""

import heapq
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import numpy.typing as npt

from ...parakeet.languages import LANGUAGES
from ...pronunciation import in_latin
from ...runtime import Runtime, Session
from ...text import fold

MODEL_FILE = Path(__file__).with_name("pronouncer.onnx")

#: The blank, and the sounds of English, which stand in for the nearest of other languages.
#: Capitals: cAt, bIt, pUt, THin, THis, SHe, viSion, CHin, Jam, siNG. A diphthong is two vowels.
PHONEMES = "_aA@oeIiUupbtdkgfvTDszSZCJhmnNlrwy"
LETTERS = (
    " 'abcdefghijklmnopqrstuvwxyzßàáâãäåæçèéêëìíîïñòóôõöøùúûüýāăąćċčďđēėęěġģħīįķĺļľłńņňőœŕřśşšţťūů"
    "űųźżžșțάέήίαβγδεζηθικλμνξοπρςστυφχψωϊϋόύώабвгдежзийклмнопрстуфхцчшщъыьэюяёєіїґ"
)
# These bound the work of matching a phrase.
_BEAM, _KEPT, _LEAST_SHARE = 32, 8, 0.005


def letters_of(word: str) -> list[int]:
    """The model's input. The spaces give a short word such as "w" room for its sounds."""
    letters = (c if c in LETTERS else fold(c) for c in unicodedata.normalize("NFC", word.lower()))
    return [LETTERS.index(c) for c in f"  {''.join(letters)} " if c in LETTERS]


def pronunciations(forms: Sequence[str], language: str) -> dict[str, float]:
    """Of all the forms, each with its probability beside that of its form's likeliest.

    In any language, names such as "Jarvis" are often said as in English.
    """
    readings = [(form.split(), language) for form in forms]
    if language != "en":
        readings += [([*map(in_latin, form.split())], "en") for form in forms]
    found: dict[str, float] = {}
    for words, read_as in readings:
        slots = np.concatenate([_slots(word, read_as) for word in words])
        for phonemes, share in _likeliest(slots).items():
            found[phonemes] = max(share, found.get(phonemes, 0))
    return found


@cache
def _session() -> Session:
    return Runtime().open(MODEL_FILE)


def _slots(word: str, language: str) -> npt.NDArray[np.float32]:
    """Two rows for each letter, with each phoneme's probability."""
    inputs = {
        "letters": np.array(letters_of(word))[:, None],
        "language": np.array([LANGUAGES.index(language)]),
    }
    slots: npt.NDArray[np.float32] = np.exp(_session().run(None, inputs)[0][:, 0])
    return slots


def _likeliest(slots: npt.NDArray[np.float32]) -> dict[str, float]:
    """A doubled phoneme is said once, so repeats merge even across a blank."""
    beam = {"": 1.0}
    for slot in slots:
        choices = [(PHONEMES[i].strip("_"), float(slot[i])) for i in np.flatnonzero(slot > 1e-3)]
        longer: dict[str, float] = defaultdict(float)
        for said, so_far in beam.items():
            for phoneme, chance in choices:
                longer[said.removesuffix(phoneme) + phoneme] += so_far * chance
        best = heapq.nlargest(_BEAM, longer, key=longer.__getitem__)
        beam = {said: longer[said] / longer[best[0]] for said in best}
    return {said: share for said, share in list(beam.items())[:_KEPT] if share >= _LEAST_SHARE}
