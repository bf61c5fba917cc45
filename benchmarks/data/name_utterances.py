"""The utterances of the names benchmarks, each with its list, and their encoder frames."""

import hashlib
import random
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import combinations

import numpy as np

from benchmarks.data.name_speech import tuning_commands, tuning_names
from benchmarks.report import rate_interval
from harness import corpus, mixing, paths, scoring
from wyoming_eveflow.asr.decoder import Decoded
from wyoming_eveflow.asr.guides import Guides
from wyoming_eveflow.asr.names.hotwords import Hotword
from wyoming_eveflow.asr.segmenter import Segmenter
from wyoming_eveflow.asr.sentences.grammar import Grammars
from wyoming_eveflow.asr.sentences.sources import SentenceSources
from wyoming_eveflow.parakeet.install.store import DEFAULT_MODEL, load_parakeet
from wyoming_eveflow.runtime import Cancellation, Runtime
from wyoming_eveflow.text import fold, spoken_forms

LIBRISPEECH_DISTRACTORS = 100


@dataclass(frozen=True)
class Utterance:
    #: Anything with `.samples` and `.text`.
    clip: object
    listed: tuple[str, ...]
    #: The listed name that it says, if any.
    name: str = ""
    snr_db: float | None = None
    #: Seeds the noise. Settings are chosen on even draws and reported on odd ones.
    draw: int = 1
    language: str | None = "en"

    @property
    def samples(self):
        if self.snr_db is None:
            return self.clip.samples
        chance = random.Random(f"{self.clip.text} {self.draw}")
        noise = chance.choice(_noises()[self.draw % 2 :: 2]).samples
        padded = mixing.pad(self.clip.samples, chance.uniform(0.2, 0.6), 0.7)
        return mixing.add_noise(padded, noise, self.snr_db)

    @cached_property
    def segments(self):
        segmenter = Segmenter()
        return segmenter.feed(self.samples) + segmenter.finish()


class RememberingModel:
    """Parakeet, with the encoder's output kept on disk between settings and between runs."""

    def __init__(self):
        self._model = model = load_parakeet(DEFAULT_MODEL, paths.CACHE, Runtime(threads=1))
        self.pieces, self.start = model.pieces, model.start
        self.predict, self.join = model.predict, model.join
        self._fingerprint = model.encode(mixing.hiss(1), Cancellation()).tobytes()

    def encode(self, samples, cancellation):
        key = hashlib.sha256(self._fingerprint + samples.tobytes()).hexdigest()[:24]
        path = paths.CACHE / "frames" / f"{key}.npy"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, self._model.encode(samples, cancellation))
        return np.load(path)


@cache
def as_said(text, language="en"):
    """Folded words with numbers spelled out, so that "Lamp 2" and "lamp two." are equal."""
    forms = (spoken_forms(word, language) for word in scoring.words(text.replace("_", " ")).split())
    return fold(" ".join(form[0] for form in forms if form))


def mentions(text, name, language="en"):
    words = f" {as_said(text, language)} "
    return any(f" {as_said(name, language)}{end} " in words for end in ("", "'s"))


@cache
def _noises():
    return corpus.clips("noise")


@cache
def word_list(file):
    return tuple((paths.TEST_DATA / "speech" / file).read_text(encoding="utf-8").splitlines())


@cache
def more_names(count):
    """A large home: ordinary entity names, then rare words, alone or naming a device."""
    chance = random.Random(count)
    devices = ("", "", "lamp", "light", "fan", "switch", "sensor", "plug", "heater", "room")
    ordinary = word_list("home-names.txt")[:count]
    rare = chance.sample(word_list("rare-words.txt"), count - len(ordinary))
    return (*ordinary, *(f"{word.title()} {chance.choice(devices)}".strip() for word in rare))


def librispeech(count, for_tuning=False):
    """Each with its own rare words and 100 others. Half of the speakers are kept for tuning."""
    clips = corpus.clips("librispeech")
    speakers = sorted({clip.path.parent.name for clip in clips})[not for_tuning :: 2]
    clips = [clip for clip in clips if clip.path.parent.name in speakers]
    random.Random(0).shuffle(clips)
    common = {word.lower() for word in word_list("common-words.txt")}
    utterances = []
    for clip in clips[:count]:
        own = [word for word in clip.text.lower().split() if word not in common]
        others = random.Random(clip.text).sample(
            word_list("rare-words.txt"), LIBRISPEECH_DISTRACTORS
        )
        utterances.append(Utterance(clip, tuple(sorted({*own, *map(str.lower, others)}))))
    return utterances


def tuning_utterances():
    """Each with 64 hard names listed, its own among them, and every other one with more.

    A command that says ordinary words comes twice: with those on the list, and without.
    """
    utterances = []
    ordinary = [name for name in word_list("home-names.txt") if "[" not in name]
    for index, command in enumerate(tuning_commands(ordinary)):
        chance = random.Random(index)
        listed = [*chance.sample(list(tuning_names()), 63), command.name]
        listed += chance.choice([(), (), more_names(200), more_names(999)])
        name = command.name if command.said else ""
        snr_db = chance.choice([8, 12, 15, 15, 20, None])
        utterance = Utterance(command, tuple(filter(None, listed)), name, snr_db, 2 * index)
        utterances.append(utterance)
        if not command.said:
            listed = (*utterance.listed, command.phrase)
            utterances.append(replace(utterance, listed=listed, name=command.phrase))
    return utterances


def segment_frames(recognizer, utterance):
    return [recognizer.encode(segment.samples, Cancellation()) for segment in utterance.segments]


def transcripts(recognizer, utterances, strength=1.0):
    """As the server gives them. A strength of 0 is no biasing."""

    built_in = Grammars(SentenceSources(), utterances[0].language or "en")

    @lru_cache(maxsize=1)
    def guides(listed, language):
        hotwords = map(Hotword, listed if strength else ())
        return Guides(recognizer.decoder.compile(hotwords, strength, language or "en"), built_in)

    def transcribe(u):
        own = guides(u.listed, u.language)
        parts = (
            recognizer.transcribe_segment(s, own, u.language, Cancellation()) for s in u.segments
        )
        return Decoded.joined(parts).text

    return [transcribe(utterance) for utterance in utterances]


def has_false_name(utterance, text):
    """ "Guestroom" isn't false where "guest room" was said."""
    language = utterance.language
    words = as_said(utterance.clip.text, language).split()
    said = {"".join(words[start:stop]) for start, stop in combinations(range(len(words) + 1), 2)}
    return any(
        mentions(text, name, language)
        and not mentions(utterance.clip.text, name, language)
        and as_said(name, language).replace(" ", "") not in said
        for name in utterance.listed
    )


def percent(counts, totals=None, digits=1):
    rate, low, high = (f"{100 * value:.{digits}f}" for value in rate_interval(counts, totals))
    return f"{rate}% ({low} to {high})"
