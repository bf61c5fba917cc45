"""Fits the choice between speech and noise, and writes wyoming_eveflow/asr/speech_or_noise.json.

python -m benchmarks.asr.fit_speech [fit] [report]

Run it again after `fit_speaker`, whose model gives one of the signs. The report is on the other
half of the words and noises.
"""

import argparse
import json
import math

import numpy as np

from benchmarks.data import word_scenes
from benchmarks.report import print_table
from harness import rooms
from harness.corpus import clips
from harness.paths import CACHE
from wyoming_eveflow.asr.command_segmenter import CommandSegmenter
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.asr.segmenter import segments_of
from wyoming_eveflow.asr.speech_or_noise import WEIGHTS_FILE, sound_signs, word_signs
from wyoming_eveflow.parakeet.install.store import DEFAULT_MODEL, load_parakeet
from wyoming_eveflow.runtime import Cancellation, Runtime

# A lost word is said again, but an invented one may answer a question.
COST_OF_INVENTING = 3
RIDGE = 0.01


def signs_of(recognizer, recordings):
    """For each recording that Parakeet has a word for."""
    for samples in recordings:
        for segment in segments_of([samples], CommandSegmenter()):
            frames = recognizer.encode(segment.samples, Cancellation(), segment.is_excerpt)
            heard = word_signs(recognizer.parakeet, frames, Cancellation())
            if heard["first_word"]:
                yield {"bias": 1, **sound_signs(segment), **heard}


def fit(recognizer):
    speech = list(signs_of(recognizer, word_scenes.speech("fit")))
    noise = list(signs_of(recognizer, word_scenes.noises("fit")))
    signs = np.array([list(each.values()) for each in (*speech, *noise)])
    labels = np.arange(len(signs)) < len(speech)
    weights = np.zeros(signs.shape[1])
    for _ in range(30):  # Newton's method
        chances = np.exp(-np.logaddexp(0, -signs @ weights))
        curvature = (signs.T * chances * (1 - chances)) @ signs + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, signs.T @ (labels - chances) - RIDGE * weights)
    weights[0] -= math.log(COST_OF_INVENTING)
    named = dict(zip(speech[0], weights.round(3).tolist(), strict=True))
    assert min(named["first_word"], named["more_letters"]) >= 0, f"is_speech needs more: {named}"
    WEIGHTS_FILE.write_text(json.dumps(named, indent=2) + "\n")


def report(recognizer):
    sets = {
        "Single words": (clip.samples for clip in rooms.half_of(clips("words"), "report")),
        "Single words, the fitted half too": (clip.samples for clip in clips("words")),
        "Short speech in rooms": word_scenes.speech("report"),
        "Noise clips": (clip.samples for clip in clips("noise") if clip.text != "music"),
        "Noises in rooms": word_scenes.noises("report"),
    }
    rows = []
    for name, recordings in sets.items():
        texts = [recognizer.transcribe_command(samples, None, "en").text for samples in recordings]
        rows.append((name, len(texts), texts.count(""), len(texts) - texts.count("")))
    print_table(("Recordings", "Count", "Empty", "With text"), rows)


def main():
    steps = {"fit": fit, "report": report}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("steps", nargs="*", default=steps)
    chosen = parser.parse_args().steps
    recognizer = Recognizer(load_parakeet(DEFAULT_MODEL, CACHE, Runtime()))
    for step in chosen:
        steps[step](recognizer)


if __name__ == "__main__":
    main()
