"""The start of a command that was cut from its wake phrase.

Cut off, a first word can gain a syllable that nobody said: "We set a timer". With the phrase in
front Parakeet hears that word right, but loses others. So the command is transcribed alone, and a
short second hearing with the phrase may only take a filler from its start.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from ..errors import EveflowError
from ..runtime import Cancellation
from ..text import fold
from ..wake.phrase import Phrase

if TYPE_CHECKING:
    from ..asr.recognizer import Recognizer
    from ..asr.segmenter import Segment

# Speech that starts at the first sample is often lost. Not zeros, which would be trimmed.
_RUN_UP: Samples = np.full(SAMPLE_RATE * 3 // 10, 1e-6, np.float32)
_FIRST_WORDS = SAMPLE_RATE * 3 // 2
# Below this, what Parakeet took for the phrase may have swallowed the command's first word.
_LEAST_LIKENESS = 0.8
# The second hearing can lose a "don't" or the "un" of "unlock", so nothing else may go.
_FILLERS = frozenset({
    "a", "ah", "and", "eh", "er", "he", "i", "i've", "oh", "sir", "so", "the", "then", "uh", "um",
    "we", "we've", "you", "you've",
})  # fmt: skip


@dataclass(frozen=True)
class Breath:
    phrase: Phrase
    phrase_samples: Samples
    following_samples: Samples

    def in_front_of(self, samples: Samples) -> Samples:
        return np.concatenate([_RUN_UP, self.following_samples, samples])

    def mend(
        self, text: str, segment: "Segment", recognizer: "Recognizer", cancellation: Cancellation
    ) -> str:
        """`text` is the transcript of a segment of the audio that `in_front_of` began."""
        from ..wake.parakeet.second_opinion import Question

        if segment.start > 0:  # the speaker paused after the phrase
            return text
        if not _words_after_filler(text):  # nothing could go, so a second hearing would be wasted
            return text
        try:
            question = Question(recognizer.parakeet, self.phrase)
        except EveflowError:  # only the keyword model can write it
            return text
        first_words = segment.samples[len(_RUN_UP) :][:_FIRST_WORDS]
        samples = np.concatenate([self.phrase_samples, first_words])
        heard = question.transcribe(samples, cancellation)
        likeness, run = question.likest(heard)
        if likeness < _LEAST_LIKENESS:
            return text
        return starting_with([word for word, _, _ in heard.words[run.stop :]], text)


def starting_with(heard: Sequence[str], text: str) -> str:
    """The text, less a filler that stands before the first two words `heard`."""
    following = _words_after_filler(text)
    if not following or [fold(word[0]) for word in following] != list(heard[:2]):
        return text
    start = following[0].start()
    return text[start].upper() + text[start + 1 :]


def _words_after_filler(text: str) -> list[re.Match[str]]:
    """The next two, if the text starts with a filler and has them."""
    words = list(re.finditer(r"[\w']+", text))[:3]
    return words[1:] if len(words) == 3 and fold(words[0][0]) in _FILLERS else []
