"""From the model's own words and the name that was meant, to a hotword's "sounds like"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz.distance import Indel

from ..asr.guides import Guides
from ..asr.lexicon import UNKNOWN, lexicon
from ..asr.names.command_words import command_words
from ..asr.names.hotword_set import HotwordSet
from ..asr.names.hotwords import MAX_NAME_LENGTH, MAX_SOUNDS_LIKE, Hotword, parse_hotword
from ..asr.sentences.parser import parse
from ..asr.transcript import words_as_said
from ..errors import EveflowError
from ..parakeet.vocabulary import spelling
from ..pronunciation import traits_of
from ..text import tidy
from .refusal import Refused, is_everyday

#: A name that was missed gets this weight, since the model seldom mishears it twice alike. In
#: `python -m benchmarks.fixes.names --weights 1 1.5 2 4`, more gains more but captures other words.
WEIGHT = 1.5

_WORD = re.compile(r"\w+(?:['’.]\w+)*")
# The model may break a name into this many more words.
_EXTRA_WORDS = 2
# More than any command. It bounds the work on a dictation.
_MOST_PARSED_WORDS = 25
# One in twenty pairs of a name and unrelated words is more alike than this.
_LEAST_LIKENESS = 0.55
# With the name in their place the text is a command, so these words need to resemble it less.
_COMMAND_BONUS = 0.15
# A small word at either end is more likely the command's than the name's.
_SMALL_WORD_COST = 0.1
# Words this like another name are a way to say that one.
_SAME_SOUND = 0.9
# A small word, on the Zipf scale: "the", "on" and "my".
_FUNCTION_WORD_ZIPF = 6.0


@dataclass(frozen=True)
class NameFix:
    """A hotword before and after. `before` is None if the name isn't listed yet."""

    before: Hotword | None
    after: Hotword
    #: Each heard text with the name in its place.
    corrected: tuple[str, ...]
    #: Why some of what was heard isn't added.
    left_out: tuple[Refused, ...]

    @property
    def added(self) -> tuple[str, ...]:
        return self.after.sounds_like[len(self.before.sounds_like) if self.before else 0 :]


@dataclass(frozen=True)
class _Place:
    """The words of a heard text that stand where the name was said."""

    written: str
    said: str
    corrected: str
    likeness: float


def fix_name(meant: str, heard: Sequence[str], guides: Guides, language: str) -> NameFix:
    """`heard` holds the model's unaided texts. Raises `Refused` if nothing can safely change."""
    if guides.hotwords is None or not guides.hotwords.strength:
        raise Refused("hotwords-off")
    fixer = _Fixer(guides, guides.hotwords, language)
    before, name = fixer.name_in(tidy(meant), heard)
    sounds_like, corrected, left_out = [*name.sounds_like], [], []
    for text in heard:
        try:
            place = fixer.place_of(name, text)
            known = {spelling(fixer.said(way)) for way in sounds_like}
            if place.said != fixer.said(name.text) and spelling(place.said) not in known:
                fixer.refuse_capture(place, name)
                if len(sounds_like) >= MAX_SOUNDS_LIKE:
                    raise Refused("too-many-spellings", place.written)
                sounds_like.append(place.written)
            corrected.append(place.corrected)
        except Refused as refused:
            left_out.append(refused)
    if len(sounds_like) > len(name.sounds_like):
        # "Back door" mustn't be favoured, since a "bath door" is as likely to be meant.
        is_ordinary = all(is_everyday(word, language) for word in fixer.said(name.text).split())
        weight = name.weight if is_ordinary else max(WEIGHT, name.strength)
        after = Hotword(name.text, tuple(sounds_like), weight)
        return NameFix(before, after, tuple(corrected), tuple(left_out))
    # Merely listing a name captures nothing, unless the name is an everyday word itself.
    if before is None and not is_everyday(fixer.said(name.text), language):
        return NameFix(before, name, tuple(corrected), tuple(left_out))
    raise left_out[0] if left_out else Refused("already-right")


def has_name(text: str, name: str, language: str) -> bool:
    return f" {' '.join(words_as_said(name, language))} " in (
        f" {' '.join(words_as_said(text, language))} "
    )


class _Fixer:
    def __init__(self, guides: Guides, hotwords: HotwordSet, language: str) -> None:
        self._hotwords = hotwords
        self._indexes = hotwords.indexes(language)
        self._automaton = guides.sentences.automaton(language) if guides.sentences else None
        self._language = language

    def said(self, text: str) -> str:
        return " ".join(words_as_said(text, self._language))

    def name_in(self, typed: str, heard: Sequence[str]) -> tuple[Hotword | None, Hotword]:
        """The listed hotword, if any, and the one to work on. People also type whole commands."""
        if listed := self._hotwords.find(typed):
            return listed, listed
        try:
            is_plain = len(typed) <= MAX_NAME_LENGTH and parse_hotword(typed).text == typed
        except EveflowError:
            is_plain = False
        if not (is_plain and _WORD.search(typed)):
            raise Refused("unusable-name")
        if len(heard) == 1:
            typed = self._without_command(typed, heard[0])
        listed = self._hotwords.find(typed)
        return listed, listed or Hotword(typed)

    def place_of(self, name: Hotword, text: str) -> _Place:
        places = sorted(self._places(name, text), key=lambda place: -place.likeness)
        likest = max(places[0].likeness if places else 0, _LEAST_LIKENESS)
        if len(_WORD.findall(text)) <= _MOST_PARSED_WORDS:
            for place in places:
                if place.likeness + _COMMAND_BONUS >= likest and self._is_command(place.corrected):
                    return place
        if places and places[0].likeness == likest:
            return places[0]
        # "Niamh" isn't said as it is spelled. A word that the language lacks must be the name.
        strange = [place for place in places if self._is_strange(place.said)]
        if len(strange) == 1:
            return strange[0]
        raise Refused("unlike", text)

    def refuse_capture(self, place: _Place, name: Hotword) -> None:
        if other := self._other_name(place, name):
            raise Refused("other-name", place.written, other)
        numbers = command_words(self._language).numbers
        heard, own = (numbers & set(said.split()) for said in (place.said, self.said(name.text)))
        if is_everyday(place.said, self._language) or (heard and own and heard != own):
            raise Refused("everyday", place.written)

    def _without_command(self, typed: str, heard: str) -> str:
        """Of a text that starts as the heard one does, the name in it, or the part that differs."""
        words, others = list(_WORD.finditer(typed)), [self.said(w) for w in _WORD.findall(heard)]
        own = [self.said(word[0]) for word in words]
        if len(own) < 3 or own[:1] != others[:1]:
            return typed
        if own == others:
            raise Refused("already-right")
        start, stop = 0, len(own)
        while start < min(stop - 1, len(others)) and own[start] == others[start]:
            start += 1
        while stop - 1 > start and len(others) > start and own[stop - 1] == others.pop():
            stop -= 1
        around = [
            typed[words[first].start() : words[last].end()]
            for first in range(start + 1)
            for last in reversed(range(stop - 1, len(words)))
        ]
        return next(filter(self._hotwords.find, around), around[-1])

    def _places(self, name: Hotword, text: str) -> Iterator[_Place]:
        own = self.said(name.text)
        words, most = list(_WORD.finditer(text)), len(own.split()) + _EXTRA_WORDS
        for index, first in enumerate(words):
            for last in words[index : index + most]:
                written = " ".join(_WORD.findall(text[first.start() : last.end()])).lower()
                said = self.said(written)
                # In notes, digits could be taken for a weight.
                written = said if re.search(r"\d", written) else written
                corrected = text[: first.start()] + name.text + text[last.end() :]
                ends = {*said.split()[:1], *said.split()[-1:]}.difference(own.split())
                cost = _SMALL_WORD_COST * sum(map(self._is_small, ends))
                yield _Place(written, said, corrected, self._likeness(said, own) - cost)

    def _is_small(self, word: str) -> bool:
        return lexicon(self._language).zipf(word) >= _FUNCTION_WORD_ZIPF

    def _is_strange(self, said: str) -> bool:
        return " " not in said and lexicon(self._language).zipf(said) == UNKNOWN

    def _likeness(self, one: str, other: str) -> float:
        return Indel.normalized_similarity(*traits_of([one, other], self._language))

    def _is_command(self, text: str) -> bool:
        sentence = parse(self._automaton, text) if self._automaton else None
        return sentence is not None and not sentence.has_wildcard

    def _other_name(self, place: _Place, name: Hotword) -> str | None:
        """A name that these words say, but for small words around it, or that they sound like."""
        words = place.said.split()
        cores = [
            " ".join(words[start:stop])
            for start in range(len(words))
            for stop in range(start + 1, len(words) + 1)
            if all(map(self._is_small, words[:start] + words[stop:]))
        ]
        [heard] = traits_of([place.said], self._language)
        least = max(_SAME_SOUND, place.likeness)
        for index in self._indexes:
            spelled = (index.by_spelling.get(spelling(core)) for core in cores)
            alike = (
                other
                for (other, _), traits in zip(index.forms, index.traits, strict=True)
                if Indel.normalized_similarity(heard, traits) >= least
            )
            for other in (*spelled, *alike):
                if other and self._hotwords.find(other.text) is not self._hotwords.find(name.text):
                    return other.text
        return None
