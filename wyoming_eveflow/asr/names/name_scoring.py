"""Weighs what speaks for and against a name, as log-odds that it was said."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Indel

from ...parakeet.vocabulary import Vocabulary, spelling
from ...pronunciation import consonants_of, traits_of
from ..lexicon import UNKNOWN, lexicon
from ..transcript import Transcript
from .command_words import CommandWords
from .matches import Match

# Signs that grow with a name's length stop here, so that length can't outweigh the audio.
_MOST_PIECES = 10
_MOST_SURPRISE = 14
_MOST_UNKNOWN_LETTERS = 9
# In longer speech, what follows a name says nothing about it.
_COMMAND_WORDS = 12
# On the Zipf scale: "with" and "the".
_FUNCTION_WORD_ZIPF = 6.0
_COMMONEST_ZIPF = 8.0


class Evidence(NamedTuple):
    """The signs for and against one name in one place.

    The "core" of a name, or of the heard words, is what is left without the words they share.
    """

    constant: float
    #: How alike the name and the heard words sound, from 0 to 1.
    likeness: float
    #: Less likeness in the cores than overall means that shared words carry it: "Kasa plug".
    core_likeness: float
    same_consonants: float
    #: The name only adds words to the heard ones, or drops some.
    empty_core: float
    #: The log of the cost of what the model wrote.
    heard_cost: float
    heard_real_words: float
    heard_capital: float
    #: The model is slow to write rare words and many pieces, whatever it hears.
    surprise: float
    unknown_letters: float
    pieces: float
    #: In a command, a name tends to follow an article and to end the noun phrase.
    after_article: float
    before_content_word: float
    #: It would replace another name, which the model spelled out and which isn't part of it.
    displaces_name: float
    #: The log of the number of names. Each one more makes a chance likeness likelier.
    list_size: float
    #: The square root of the cost of the name's own spelling.
    spelling_cost: float = 0.0
    #: The cost of the best spelling that sounds like the name, for each trait.
    sound_cost: float = 0.0

    @property
    def log_odds(self) -> float:
        return sum(value * weight for value, weight in zip(self, WEIGHTS, strict=True))


#: A multinomial logistic regression, written by `python -m benchmarks.asr.fit_names`.
WEIGHTS_FILE = Path(__file__).with_name("name_weights.json")
WEIGHTS = Evidence(**json.loads(WEIGHTS_FILE.read_bytes()))


def written_evidence(
    match: Match,
    transcript: Transcript,
    spelled: Sequence[Match],
    list_size: int,
    vocabulary: Vocabulary,
    language: CommandWords,
) -> Evidence:
    """All that the text tells. The two costs need the audio, and are left at 0."""
    zipf, span = lexicon(language.code).zipf, match.span
    heard_core, name_core = _cores(span.said.split(), match.form.split())
    core_traits = traits_of([" ".join(heard_core), " ".join(name_core)], language.code)
    heard_consonants, name_consonants = consonants_of([span.said, match.form], language.code)
    before = transcript.span(max(span.words.start - 1, 0), span.words.start).said
    after = transcript.span(span.words.stop, span.words.stop + 1).said.split()
    rarity_after = _FUNCTION_WORD_ZIPF - zipf(after[0]) if after else 0
    displaced = (spelling(other.form) for other in spelled if span.overlaps(other.span))
    return Evidence(
        constant=1,
        likeness=match.likeness,
        core_likeness=Indel.normalized_similarity(*core_traits),
        same_consonants=heard_consonants == name_consonants,
        empty_core=not heard_core or not name_core,
        heard_cost=math.log(transcript.cost(span) + 0.1),
        heard_real_words=all(zipf(word) > UNKNOWN for word in heard_core),
        heard_capital=not language.capitalises_nouns
        and any(transcript.words[i].text[0].isupper() for i in span.words if i),
        surprise=min(sum(_COMMONEST_ZIPF - zipf(word) for word in name_core), _MOST_SURPRISE),
        unknown_letters=min(
            sum(len(word) for word in name_core if zipf(word) == UNKNOWN), _MOST_UNKNOWN_LETTERS
        ),
        pieces=math.log(1 + min(sum(map(vocabulary.fewest_pieces, name_core)), _MOST_PIECES)),
        after_article=before in language.articles,
        before_content_word=(len(transcript.words) <= _COMMAND_WORDS)
        * min(max(rarity_after, 0), 1.5),
        displaces_name=any(letters not in spelling(match.form) for letters in displaced),
        list_size=math.log(max(list_size, 20)),
    )


def _cores(heard: list[str], name: list[str]) -> tuple[list[str], list[str]]:
    for end in (0, -1):
        while heard and name and heard[end] == name[end]:
            del heard[end], name[end]
    return heard, name
