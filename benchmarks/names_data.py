"""The utterances of the names benchmarks, each with its list, and their encoder frames."""

import hashlib
import random
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.names_speech import tuning_commands, tuning_names
from tests import support
from wyoming_eveflow.asr.recognizer import condition
from wyoming_eveflow.asr.segmenter import Segmenter
from wyoming_eveflow.models.parakeet import DEFAULT_MODEL, load_parakeet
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
    language: str = "en"

    @property
    def samples(self):
        if self.snr_db is None:
            return self.clip.samples
        chance = random.Random(f"{self.clip.text} {self.draw}")
        noise = chance.choice(_noises()[self.draw % 2 :: 2]).samples
        padded = support.pad(self.clip.samples, chance.uniform(0.2, 0.6), 0.7)
        return support.add_noise(padded, noise, self.snr_db)


def load_model(threads=1):
    return load_parakeet(DEFAULT_MODEL, support.CACHE, Runtime(threads))


@cache
def as_said(text, language="en"):
    """Folded words with numbers spelled out, so that "Lamp 2" and "lamp two." are equal."""
    forms = (spoken_forms(word, language) for word in support.words(text.replace("_", " ")).split())
    return fold(" ".join(form[0] for form in forms if form))


def mentions(text, name, language="en"):
    words = f" {as_said(text, language)} "
    return any(f" {as_said(name, language)}{end} " in words for end in ("", "'s"))


@cache
def _noises():
    return support.clips("noise")


@cache
def word_list(file):
    return tuple((support.TEST_DATA / "speech" / file).read_text(encoding="utf-8").splitlines())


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
    clips = support.clips("librispeech")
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
    """Each with 64 hard names listed, its own among them, and every other one with more."""
    utterances = []
    ordinary = [name for name in word_list("home-names.txt") if "[" not in name]
    for index, command in enumerate(tuning_commands(ordinary)):
        chance = random.Random(index)
        listed = [*chance.sample(list(tuning_names()), 63), command.name]
        listed += chance.choice([(), (), more_names(200), more_names(999)])
        name = command.name if command.said else ""
        snr_db = chance.choice([8, 12, 15, 15, 20, None])
        utterances.append(Utterance(command, tuple(filter(None, listed)), name, snr_db, 2 * index))
    return utterances


def segment_frames(model, utterance):
    """The encoder's output for each segment, as the server cuts them. Kept on disk between runs."""
    segmenter = Segmenter()
    segments = segmenter.feed(utterance.samples) + segmenter.finish()
    return [_encode(model, condition(segment.samples)) for segment in segments]


def _encode(model, samples):
    key = hashlib.sha256(_fingerprint(model) + samples.tobytes()).hexdigest()[:24]
    path = support.CACHE / "frames" / f"{key}.npy"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, model.encode(samples, Cancellation()))
    return np.load(path)


@cache
def _fingerprint(model):
    return model.encode(support.hiss(1), Cancellation()).tobytes()
