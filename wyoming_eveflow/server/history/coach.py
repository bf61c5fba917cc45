"""Judges tries and proposes fixes, with the models and settings in force. It blocks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...asr.decoder import Decoded
from ...asr.guides import Guides
from ...audio import Samples
from ...fixes.name_fix import NameFix, fix_name, has_name
from ...fixes.phrase_fix import PhraseFix, PhraseFixer, Saying
from ...fixes.refusal import Refused
from ...wake.sensitivity import threshold_at
from ..engines import Engines
from .items import HeardCommand, HeardPhrase, Item, Meter, Recording

Json = dict[str, Any]


class PhraseCoach:
    """For one wake phrase."""

    def __init__(self, engines: Engines, name: str) -> None:
        self._fixer = PhraseFixer(engines.detector, name, engines.recognizer)

    def judge(self, audio: Samples) -> HeardPhrase | None:
        """None for other talk."""
        if (saying := self._fixer.try_in(audio)) is None:
            return None
        phrase = self._fixer.phrase
        return HeardPhrase(
            name=phrase.name,
            phrase=phrase.text,
            score=saying.score,
            threshold=threshold_at(phrase.sensitivity),
            heard=saying.heard,
            recording=Recording(audio),
            audio_problem=Meter().add(audio).problem,
        )

    def teach(self, tries: Sequence[Item]) -> Json:
        sayings = [_saying(item) for item in tries if isinstance(item, HeardPhrase)]
        return _phrase_json(self._fixer.teach(sayings))

    def correct(self, item: HeardPhrase, others: Sequence[Item]) -> Json:
        """Also counts the other listed sayings that the new sensitivity would decide otherwise."""
        decide = self._fixer.reject if item.kind == "wake" else self._fixer.accept
        fix = decide(_saying(item))
        old, new = (threshold_at(phrase.sensitivity) for phrase in (fix.before, fix.after))
        also = sum(
            (other.score >= old) != (other.score >= new)
            for other in others
            if isinstance(other, HeardPhrase) and other.name == item.name and other is not item
        )
        return _phrase_json(fix) | {"also": also}


class NameCoach:
    """For one name of a device or an area, or any other words."""

    def __init__(self, engines: Engines, name: str) -> None:
        if engines.recognizer is None or engines.guides is None:
            raise Refused("no-model")
        self._recognizer, self._guides, self._name = engines.recognizer, engines.guides.guides, name
        self._language = self._guides.hotwords.language if self._guides.hotwords else "en"

    def judge(self, audio: Samples) -> HeardCommand | None:
        said = self._recognizer.transcribe_command(audio, self._guides, self._language)
        return self.try_of(said, self._language, audio)

    def try_of(self, said: Decoded, language: str | None, audio: Samples) -> HeardCommand | None:
        if not said.text:
            return None
        return HeardCommand(
            text=said.text,
            free_text=said.free_text,
            plain_text=said.plain_text,
            language=language,
            has_name=has_name(said.text, self._name, language or self._language),
            recording=Recording(audio),
            audio_problem=Meter().add(audio).problem,
        )

    def teach(self, tries: Sequence[Item]) -> Json:
        commands = [item for item in tries if isinstance(item, HeardCommand)]
        missed = [item for item in commands if not item.has_name]
        if not missed:
            raise Refused("already-right")
        return self._proposal(missed, commands)

    def correct(self, item: HeardCommand) -> Json:
        return self._proposal([item], [item])

    def _proposal(self, missed: list[HeardCommand], every: list[HeardCommand]) -> Json:
        language = missed[0].language or self._language
        fix = fix_name(self._name, [item.plain_text for item in missed], self._guides, language)
        return {
            "name": fix.after.text,
            "is_listed": fix.before is not None,
            "sounds_like": [*(fix.before.sounds_like if fix.before else ())],
            "added": [*fix.added],
            "weight": [fix.before.strength if fix.before else 1.0, fix.after.strength],
            "corrected": [*fix.corrected],
            "right": self._right_after(fix, every, language),
            "left_out": [refused.to_json() for refused in fix.left_out],
        }

    def _right_after(
        self, fix: NameFix, items: list[HeardCommand], language: str
    ) -> list[bool] | None:
        """Whether each would now have the name, if their audio is there to tell."""
        recordings = [item.recording for item in items if item.recording]
        if not recordings:
            return None
        guides, transcribe = self._guides_with(fix), self._recognizer.transcribe_command
        texts = (transcribe(recording.samples, guides, language).text for recording in recordings)
        return [has_name(text, fix.after.text, language) for text in texts]

    def _guides_with(self, fix: NameFix) -> Guides:
        hotwords = self._guides.hotwords
        return replace(self._guides, hotwords=hotwords and hotwords.changed(fix.after))


Coach = PhraseCoach | NameCoach


def _saying(item: HeardPhrase) -> Saying:
    return Saying(item.score, item.heard, item.recording.samples if item.recording else None)


def _phrase_json(fix: PhraseFix) -> Json:
    before, after = fix.before, fix.after
    threshold = threshold_at(after.sensitivity)
    return {
        "phrase": before.name,
        "added": [text for text in after.spellings if text not in before.spellings],
        "removed": [text for text in before.spellings if text not in after.spellings],
        "sensitivity": [before.sensitivity, after.sensitivity],
        "right": fix.scores and [score >= threshold for score in fix.scores],
        "left_out": [refused.to_json() for refused in fix.left_out],
    }
