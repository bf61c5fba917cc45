"""What a name may never do to a command, however well it fits the sound."""

from dataclasses import dataclass
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from ...pronunciation import sounds_of
from ..lexicon import UNKNOWN, lexicon
from ..transcript import Span, Transcript
from .command_words import CommandWords

# Enough for "on the" before a name.
_CONTEXT_WORDS = 2
# Such as the "w" of "Arlow".
_STRAY_LETTERS = 2
# The letters of "off".
_PARTICLE = 3


def keeps_meaning(transcript: Transcript, span: Span, form: str, language: CommandWords) -> bool:
    """Whether writing `form` over the span leaves on, off and every value as they were heard."""
    start, stop = span.words.start, span.words.stop
    edit = _Edit(
        before=transcript.span(max(start - _CONTEXT_WORDS, 0), start).said.split(),
        heard=span.said.split(),
        name=form.split(),
        after=transcript.span(stop, stop + 1).said.split(),
        language=language,
    )
    return (
        not edit.merely_contains_name()
        and edit.keeps_switches()
        and edit.keeps_numbers()
        and edit.keeps_values()
        and edit.keeps_places()
    )


@dataclass(frozen=True)
class _Edit:
    """A name in place of some heard words, with their neighbours."""

    before: list[str]
    heard: list[str]
    name: list[str]
    after: list[str]
    language: CommandWords

    def merely_contains_name(self) -> bool:
        """ "Arlow" may be "Arlo", but neither "lamps" nor "lampshade" is "Lamp"."""
        heard, name = "".join(self.heard), "".join(self.name)
        if name == heard or name not in heard:
            return False
        zipf = lexicon(self.language.code).zipf
        return len(heard) - len(name) > _STRAY_LETTERS or all(zipf(w) > UNKNOWN for w in self.heard)

    def keeps_switches(self) -> bool:
        """ "Turn off the on sweet" may become "Ensuite", but "turn the den on" never "Denon"."""
        language = self.language
        lost, gained = self._lost(language.switches), self._gained(language.switches)
        # A misheard "Door lock" may gain its "lock", but nothing gains an "on" or an "off".
        if gained and not self._only_spacing and (lost or min(map(len, gained)) <= _PARTICLE):
            return False
        if not lost:
            return True
        if self._gained(language.numbers):
            return False
        leading = [word for word in self.before if word not in language.articles]
        named = _ends_with(self.before, language.articles) or _starts_with(
            self.after, language.before_value
        )
        spare = (
            _ends_with(leading, language.switches)
            or _starts_with(self.after, language.switches)
            or (named and self.heard[-1] not in lost)
        )
        return spare and self._is_needed(lost, self.heard, self.name)

    def keeps_numbers(self) -> bool:
        """ "Lamp three" is never "Lamp 2", nor is "lamp", "lamp two hundred" or "lamp two more"."""
        numbers = self.language.numbers
        if self.name[-1] in numbers and _starts_with(self.after, numbers | self.language.units):
            return False
        if self.name[0] in numbers and _ends_with(self.before, numbers):
            return False
        if self._only_spacing:
            return True
        if len(self.heard[-1]) == len(self.name[-1]) == 1 and self.heard[-1] != self.name[-1]:
            return False  # "Speaker D" for "Speaker B"
        in_heard, in_name = (
            [w for w in words if w in numbers] for words in (self.heard, self.name)
        )
        if in_heard == in_name:
            return True
        return not in_heard and self._is_needed(in_name, self.name, self.heard)

    def keeps_values(self) -> bool:
        """The "to" of "lamp to red" stays, but that of "lamp to off" or "lamp to to red" may go."""
        language, leads = self.language, self.language.before_value
        lost = self._lost(language.values | language.numbers)
        if any(lead in leads and word in lost for lead, word in pairwise(self.before + self.heard)):
            return self._only_spacing and not self._lost(leads)
        if self.heard[-1] in lost and not self._only_spacing:
            return False
        if self.heard[-1] in leads and self.heard[-1] != self.name[-1] and self.after:
            return self.after[0] in language.switches | leads
        return True

    def keeps_places(self) -> bool:
        """ "Left blind" and "loft blind" never swap, but "right lamp" may be "Wright lamp"."""
        places = self.language.places
        if len(self.heard) != len(self.name) or not (
            self._lost(places) or self._is_word_for(places)
        ):
            return True
        heard, name = sounds_of([" ".join(self.heard), " ".join(self.name)], self.language.code)
        return heard == name

    def _is_word_for(self, kind: frozenset[str]) -> bool:
        """Whether the name has such a word in place of another real one."""
        zipf = lexicon(self.language.code).zipf
        return bool(self._gained(kind)) and all(zipf(word) > UNKNOWN for word in self.heard)

    @property
    def _only_spacing(self) -> bool:
        return "".join(self.heard) == "".join(self.name)

    def _lost(self, kind: frozenset[str]) -> list[str]:
        return [word for word in self.heard if word in kind and word not in self.name]

    def _gained(self, kind: frozenset[str]) -> list[str]:
        return [word for word in self.name if word in kind and word not in self.heard]

    def _is_needed(self, words: list[str], phrase: list[str], other: list[str]) -> bool:
        """Whether `phrase` sounds more like `other` with these of its words than without."""
        without = [word for word in phrase if word not in words]
        texts = [" ".join(text) for text in (phrase, without, other)]
        whole, rest, target = sounds_of(texts, self.language.code)
        return Levenshtein.distance(whole, target) < Levenshtein.distance(rest, target)


def _starts_with(words: list[str], kind: frozenset[str]) -> bool:
    return bool(words) and words[0] in kind


def _ends_with(words: list[str], kind: frozenset[str]) -> bool:
    return bool(words) and words[-1] in kind
