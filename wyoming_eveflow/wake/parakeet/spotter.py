"""Parakeet as the wake engine: it is asked about each short utterance by the nearest voice."""

from collections.abc import Sequence

from ...audio import Samples
from ...parakeet.speech_model import Parakeet
from ...voice_activity import FRAME, VoiceActivity
from ..advice import is_weak
from ..candidate import Candidate, Clip, SpokenTarget
from ..cascade import Cascade
from ..decision import stage
from ..engine import SHORTEST_PHRASE_STEPS
from ..gate import Gate
from ..history import History
from ..levels import Levels
from ..likeness import PhraseSounds
from ..phonemes.matching import Pronunciations
from ..phonemes.pronouncer import pronunciations
from ..phrase import Phrase
from ..utterances import UtteranceFinder
from .verifier import ParakeetVerifier

# The voice detector gives even a steady hiss about half of this.
_NO_SPEECH = 0.02


class ParakeetEngine:
    """Phrases in any of Parakeet's languages."""

    name = "parakeet"

    def __init__(self, parakeet: Parakeet) -> None:
        self._verifier = ParakeetVerifier(parakeet)

    def prepare(self, phrase: Phrase) -> SpokenTarget:
        forms = phrase.spoken()
        self._verifier.prepare(phrase)
        language = phrase.base_language
        ways = Pronunciations.of(pronunciations(forms, language))
        return SpokenTarget(phrase, is_weak(forms), PhraseSounds(forms, language), ways)

    def open(self, position: int) -> Cascade:
        return Cascade(
            VoiceSpotter(position),
            stage("voice", with_phonemes=False),
            self._verifier,
            stage("parakeet", self._verifier.hears_phonemes),
            deferred=True,
            can_wake=False,
        )


class VoiceSpotter:
    """Finds one stream's candidates by their level alone."""

    def __init__(self, position: int) -> None:
        self._history = History(position)
        self._levels = Levels(position)
        self._gate = Gate()
        self._finder = UtteranceFinder()
        self._is_open = False

    @property
    def idle_steps(self) -> int:
        return 1 if self._is_open else SHORTEST_PHRASE_STEPS

    def listen_for(self, targets: Sequence[SpokenTarget]) -> None:
        self._targets = targets
        self._longest = max(target.longest for target in targets)

    def step(self, samples: Samples) -> list[Candidate]:
        self._history.add(samples)
        self._levels.add(samples)
        self._is_open = self._gate.is_open(self._levels)
        return self._candidates(ended=False)

    def finish(self) -> list[Candidate]:
        return self._candidates(ended=True)

    def _candidates(self, ended: bool) -> list[Candidate]:
        found = self._finder.step(self._levels, self._longest, ended) if self._is_open else None
        if found is None or found.start is None:
            return []
        clip = Clip.of(found.start, found.end, found.paused, self._history, self._levels)
        signs = {"speech": _speech_share(clip.audio[-(clip.at - clip.start) :])}
        if signs["speech"] < _NO_SPEECH:
            return []
        return [Candidate.of(target, clip).with_signs("voice", signs) for target in self._targets]


def _speech_share(audio: Samples) -> float:
    """Tells a voice from a clatter."""
    frames = audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME)
    return float(VoiceActivity().chances(frames).mean())
