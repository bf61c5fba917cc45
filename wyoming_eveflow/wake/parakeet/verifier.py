"""What Parakeet makes of a phrase in a short clip."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

from ...audio import Samples
from ...parakeet.built_model import BuiltModel
from ...parakeet.conditioning import condition
from ...parakeet.lattice import Lattice, Window
from ...parakeet.speech_model import Parakeet
from ...parakeet.spelling_search import SpellingSearch
from ...parakeet.spellings import spellings_of
from ...parakeet.transducer import Floats
from ...parakeet.trie import Trie
from ...parakeet.vocabulary import spelling
from ...runtime import Cancellation
from ...text import tidy
from ..candidate import KEPT_LEAD, LEAD, Candidate, by_clip
from ..direct.respelling import respellings
from ..phonemes.phoneme_model import PhonemeModel
from ..phrase import Phrase
from .transcript import Transcript

# These bound the search for a phrase's spellings.
_MOST_COST, _BEAM = 30.0, 4
# A sentence that sounds less like the phrase than this isn't worth that search.
_LEAST_LIKENESS = 0.4
# Respellings up to this cost sound the same, as "kit" and "Kitt" do.
_SAME_SOUND = 0.7


class ParakeetVerifier:
    """Measures a phrase on Parakeet. It keeps nothing of a clip, so any thread may call it."""

    def __init__(self, parakeet: Parakeet) -> None:
        self._parakeet = parakeet
        self._trie_of = lru_cache(256)(self._trie)
        self._phonemes = PhonemeModel.if_suited(
            "parakeet", lambda clip: self._encode(clip, Cancellation())[1]
        )
        self.hears_phonemes = self._phonemes is not None

    def prepare(self, phrase: Phrase) -> None:
        self._trie_of(phrase)

    def measure(
        self, candidates: Sequence[Candidate], cancellation: Cancellation
    ) -> list[Candidate]:
        measured = []
        for clip, group in by_clip(candidates).items():
            frames, phonetic = self._encode(clip.audio[LEAD - KEPT_LEAD :], cancellation)
            if self._phonemes is not None:
                group = self._phonemes.measure(phonetic, group, "parakeet")
            for language in dict.fromkeys(c.target.phrase.base_language for c in group):
                own = [c for c in group if c.target.phrase.base_language == language]
                measured += self._measure(own, frames, language, cancellation)
        return measured

    def _encode(self, audio: Samples, cancellation: Cancellation) -> tuple[Floats, Floats]:
        """The frames and their phonetic layer, which is empty in another program's export."""
        model = self._parakeet.model
        if isinstance(model, BuiltModel):
            return model.encode_with_phonetic_layer(condition(audio), cancellation)
        frames = model.encode(condition(audio), cancellation)
        return frames, frames[:, :0]

    def _measure(
        self, group: list[Candidate], frames: Floats, language: str, cancellation: Cancellation
    ) -> list[Candidate]:
        model, vocabulary = self._parakeet.model, self._parakeet.vocabulary
        heard = Transcript.of(self._parakeet, frames, language, cancellation)
        words = [word.text for word in heard.words]
        anywhere = range(len(frames))
        window = Window(model.start, anywhere, anywhere, vocabulary.after_word, True)
        compared = [candidate.target.sounds.compare(words) for candidate in group]
        searches = {
            index: SpellingSearch(
                window, self._trie_of(candidate.target.phrase), vocabulary, _MOST_COST, _BEAM
            )
            for index, (candidate, signs) in enumerate(zip(group, compared, strict=True))
            if signs["likeness"] >= _LEAST_LIKENESS
            or signs["sounds_before"] + signs["sounds_after"] < candidate.target.sounds.count
        }
        Lattice(model, vocabulary, frames, cancellation).run(list(searches.values()))
        costs = {index: search.best.cost for index, search in searches.items() if search.best}
        for index, signs in enumerate(compared):
            cost = max(0.0, costs.get(index, _MOST_COST))
            signs.update(
                cost=cost,
                log_cost=math.log1p(cost),
                guess_cost=math.log1p(sum(heard.costs)),
                guess_cost_per_piece=min(3.0, fmean(heard.costs or [0])),
                heard_nothing=float(not words),
            )
        return [
            candidate.with_signs("parakeet", signs, heard.text)
            for candidate, signs in zip(group, compared, strict=True)
        ]

    def _trie(self, phrase: Phrase) -> Trie:
        vocabulary = self._parakeet.vocabulary
        language = self._parakeet.resolve_language(phrase.language) or "en"
        others = [tidy(text) for text in phrase.spellings]
        forms, spellings = spellings_of(tidy(phrase.text), others, vocabulary, language)
        # Parakeet can't know how an invented name is spelled.
        alike = (
            spelling(text[:start] + written + text[stop:])
            for text in (f" {form}" for form in forms if language == "en")
            for start, stop, written, cost in respellings(text)
            if cost <= _SAME_SOUND
        )
        return Trie(filter(None, [*spellings, *alike]), vocabulary)
