"""People and synthetic voices saying wake phrases, in two halves that share no phrase or voice."""

import re
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from benchmarks.data import wake_phrases
from benchmarks.wake import models
from benchmarks.wake.result_cache import stored
from harness import corpus, paths, rooms, synthesis
from wyoming_eveflow.audio import SAMPLE_RATE, read_file
from wyoming_eveflow.runtime import Cancellation
from wyoming_eveflow.wake.parakeet.transcript import Transcript

VOICES = {
    "fit": (
        *("en_US-kristin-medium", "en_US-norman-medium") * 3,
        *("flite:slt", "flite:rms", "flite:kal16", "espeak:en-us+m3", "espeak:en-gb+f2"),
    ),
    "report": (*synthesis.VOICES, "flite:awb"),
}
FIT_PAIR_CLIPS = 9
_COMMANDS = ("turn on the light", "what time is it", "set a timer", "play some music", "stop")
_SLICE = SAMPLE_RATE // 100


@dataclass(frozen=True)
class Speech:
    """One saying of a phrase."""

    name: str
    #: "recorded", "synthetic", or "pair" for two words cut out of LibriSpeech.
    source: str
    text: str
    load: Callable[[], np.ndarray]


class WordRun(NamedTuple):
    """Neighbouring words of a reading."""

    text: str
    start: int
    end: int

    @property
    def seconds(self):
        return (self.end - self.start) / SAMPLE_RATE


def recorded(text, most):
    """At most so many recordings of the phrase, spread over its speakers."""
    clips = [clip for clip in corpus.clips("wake") if clip.text == text]
    chosen = np.unique(np.linspace(0, len(clips) - 1, most).round().astype(int))
    return [
        Speech(clips[i].row["path"], "recorded", text, partial(read_file, clips[i].path))
        for i in chosen
    ]


def synthetic(text, voice, sentence="{}.", pace=1.0):
    said = sentence.format(text)
    return Speech(f"{said}/{voice}/{pace}", "synthetic", text, partial(_speak, said, voice, pace))


def synthetic_for_fit(count):
    random, speeches = np.random.default_rng(0), []
    for index in range(count):
        name = wake_phrases.FIT_NAMES[index % len(wake_phrases.FIT_NAMES)]
        text = f"{random.choice(wake_phrases.FIT_GREETINGS)} {name}".strip()
        if random.random() < 0.1:
            text = str(random.choice(wake_phrases.FIT_OTHERS))
        command = random.choice(_COMMANDS)
        sentence = random.choice(
            ["{}.", "{}!", "{}?", f"{{}}, {command}.", f"{{}} {command}.", "Um, so, {}."],
            p=[0.45, 0.2, 0.1, 0.08, 0.14, 0.03],
        )
        voice, pace = random.choice(VOICES["fit"]), random.choice([1.0, 1.15, 1.3])
        speeches.append(synthetic(text, str(voice), str(sentence), float(pace)))
    return speeches


def _speak(text, voice, pace):
    if ":" not in voice:
        return synthesis.speak(text, voice, pace=pace)
    program, name = voice.split(":")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "speech.wav")
        flite = ["flite", "-voice", name, "--setf", f"duration_stretch={pace}", "-o", path, "-t"]
        espeak = ["espeak-ng", "-v", name, "-s", str(round(160 / pace)), "-w", path]
        subprocess.run([*(flite if program == "flite" else espeak), text], check=True)
        return read_file(path)


def clips_for_pairs(reader, count):
    return [clip for clip in reader if 4 < clip.seconds < 10][:count]


def word_pairs(half, clips_of_each_reader):
    """Pairs of words that a reader said between two dips in the sound, so that they cut cleanly.

    In the fit's half, some keep the words that follow them, and a few those before them too.
    """
    random, speeches = np.random.default_rng(0), []
    for reader in rooms.readers(half):
        for clip in clips_for_pairs(reader, clips_of_each_reader):
            for text, start, end in stored("word-pairs", clip.row["path"], partial(_pairs, clip)):
                kept = random.choice(3, p=[0.77, 0.18, 0.05]) if half == "fit" else 0
                span = max(0, start - SAMPLE_RATE * (kept > 1)), end + SAMPLE_RATE * (kept > 0)
                name = f"{clip.row['path']}/{span[0]}-{span[1]}"
                load = partial(lambda clip, span: cut(clip.samples, *span), clip, span)
                speeches.append(Speech(name, "pair", text, load))
    return speeches


def _pairs(clip):
    pairs = []
    for run in (run for runs in word_runs(clip, 2, depth=20) for run in runs if " " in run.text):
        is_new = not pairs or run.start >= pairs[-1][2]
        if is_new and 9 <= len(run.text) <= 18 and 0.55 <= run.seconds <= 1.6:
            pairs.append(tuple(run))
    return pairs


def word_runs(clip, most_words, depth):
    """For each word, the runs that begin with it and lie between dips of so many dB.

    Parakeet gives the words' times, and the words are kept where the corpus has them too.
    """
    samples = clip.samples
    words = stored("words", clip.row["path"], partial(_words, samples))
    slices = samples[: len(samples) // _SLICE * _SLICE].reshape(-1, _SLICE)
    levels = 10 * np.log10(np.convolve(np.square(slices).mean(axis=1), np.ones(3), "same") + 1e-9)

    def dip(guess):
        return int(np.argmin(levels + np.square((np.arange(len(levels)) - guess) / 2.5)))

    def runs_from(first):
        for stop in range(first + 1, min(first + most_words, len(words)) + 1):
            text = " ".join(word.text for word in words[first:stop])
            start, end = starts[first], starts[stop]
            loudest = levels[start:end].max(initial=-np.inf)
            if (
                f" {text} " in f" {clip.text.lower()} "
                and levels[[start, end]].max() < loudest - depth
            ):
                yield WordRun(text, start * _SLICE, end * _SLICE)

    # A word is written about 40 ms after it begins.
    starts = [*(dip(8 * word.frame - 4) for word in words), dip(len(levels) - 10)]
    return [list(runs_from(first)) for first in range(len(words))]


def _words(samples):
    parakeet = models.parakeet(cached=False)
    frames = parakeet.model.encode(samples, Cancellation())
    return Transcript.of(parakeet, frames, "en", Cancellation()).words


def cut(samples, start, end):
    samples = samples[start:end]
    edge = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
    return samples * np.minimum(1, edge / _SLICE).astype(np.float32)


@cache
def _phonemes(words):
    def ask_espeak():
        text = "".join(f"{word}.\n" for word in words)
        command = ["espeak-ng", "-q", "-v", "en-us", "--ipa"]
        lines = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
        plain = lines.stdout.translate(str.maketrans("ɐᵻɾ", "əɪt", "ˈˌː "))
        return dict(zip(words, plain.split(), strict=True))

    return stored("phonemes", words, ask_espeak)


@cache
def _dictionary():
    lists = (paths.TEST_DATA / "speech" / f"{kind}-words.txt" for kind in ("common", "rare"))
    words = (word for path in lists for word in path.read_text().split() if word.isalpha())
    return _phonemes(tuple(dict.fromkeys((*words, *wake_phrases.FIT_NAMES))))


def near_phrases(text, random, count):
    """Phrases that are one to three sounds away, and so must not wake when `text` is said."""
    words = text.split()
    place = max(range(len(words)), key=lambda i: len(words[i]) * (words[i] not in _GREETINGS))
    own = _phonemes((words[place],))[words[place]]
    close = process.extract(
        own, _dictionary(), scorer=Levenshtein.distance, score_cutoff=3, limit=300
    )
    phrases = []
    for distance in random.choice([1, 2, 3], count, p=[0.25, 0.45, 0.3]):
        # An ending alone, or a vowel alone, is within what accents do to a word.
        choices = [
            word
            for sounds, edits, word in close
            if edits == distance
            and len(word) > 2
            and not (place and edits == 1 and sounds.endswith(own))  # lost in the word before
            and (edits > 1 or _consonants(sounds).rstrip("sz") != _consonants(own).rstrip("sz"))
        ]
        if choices:
            phrases.append(" ".join([*words[:place], random.choice(choices), *words[place + 1 :]]))
    return phrases


def other_endings(text, random):
    """The phrase with a syllable more, and with one less: "alex" must not wake "alexa"."""
    longer = text + random.choice(["a", "a", "er", "y", "us", "on"])
    shorter = re.fullmatch(r"(.*[aeiouy][^aeiouy ]+)(?!es?$|ed$)[aeiouy]+[^aeiouy ]*", text)
    return [longer] * (text[-1] in "bdfgklmnpstvxz") + ([shorter[1]] if shorter else [])


_GREETINGS = set(wake_phrases.FIT_GREETINGS)


def _consonants(sounds):
    return "".join(sound for sound in sounds if sound not in "aeiouæɑɒɔəɚɛɜɪʊʌ")
