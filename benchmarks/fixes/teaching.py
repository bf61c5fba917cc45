"""What "Say it three times" does for the speakers whom a phrase misses most, and its false wakes.

A speaker is a synthetic voice, whose every take has another pitch and pace, or one of the recorded
collections that few people made, since none names its speakers. Each speaker's takes are split:
some to find who is missed, three to teach with, and the rest to report on. Needs EVEFLOW_TEST_DATA.
"""

import argparse
from dataclasses import dataclass
from functools import partial
from itertools import cycle

import numpy as np

from benchmarks.data import wake_phrases, wake_recordings, wake_speech
from benchmarks.data.varied_speech import REPORT_VOICES, varied_speech
from benchmarks.data.wake_recordings import ROOMS, Room
from benchmarks.report import print_table, rate_interval
from benchmarks.wake import engines, models, result_cache
from harness.synthesis import VOICES
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.fixes.phrase_fix import PhraseFixer
from wyoming_eveflow.fixes.refusal import Refused
from wyoming_eveflow.fixes.try_finder import TryFinder
from wyoming_eveflow.wake.phrase import Phrase

SYNTHETIC_VOICES = (*VOICES[:2], *REPORT_VOICES, "slt", "rms", "awb", "kal16")
FEW_SPEAKERS = ("hey chatterbox", "athena", "android")
OWN_ROOM = Room("quiet", 35, echo=True)
# The later sayings take turns in these.
LATER_ROOMS = (OWN_ROOM, ROOMS["noise"], ROOMS["speex"])
SCREENING, TRIES, LATER = 2, 3, 9
SECONDS_OF_EACH_READER = {"near": 60, "far": 60, "speex": 30}


@dataclass
class Speaker:
    label: str
    phrase: Phrase
    #: Each a `wake_speech.Speech`. The tries have some to spare, as a person would say it again.
    tries: list
    later: list


class Listener:
    def __init__(self):
        self._engine = engines.loaded("default")
        self._engine.listen(np.zeros(0, np.float32), ("hey jarvis",))  # sets up the cache
        self._detector = self._engine.detector
        self._recognizer = Recognizer(models.parakeet(True).model)

    def events(self, phrases, recording):
        self._detector.phrases = self._detector.compile(phrases)
        return self._detector.spot(result_cache.audio_of(recording))

    def score(self, phrase, speech, room=OWN_ROOM):
        events = self.events([phrase], wake_recordings.in_room(speech, room))
        return max((event.score - event.threshold for event in events), default=-10)

    def misses(self, phrase, speeches):
        recordings = map(wake_recordings.in_room, speeches, cycle(LATER_ROOMS))
        return sum(sum(e.detected for e in self.events([phrase], r)) != 1 for r in recordings)

    def taught(self, speaker):
        """The phrase afterwards, and why it didn't change if it didn't."""
        self._detector.phrases = self._detector.compile([speaker.phrase])
        fixer, tries = PhraseFixer(self._detector, speaker.phrase.name, self._recognizer), []
        for speech in speaker.tries:
            if len(tries) < TRIES:
                audio = result_cache.audio_of(wake_recordings.in_room(speech, OWN_ROOM))
                tries += filter(None, map(fixer.try_in, TryFinder().feed(audio)))
        try:
            return (fixer.teach(tries[:TRIES]).after, "") if tries else (speaker.phrase, "no tries")
        except Refused as refused:
            return speaker.phrase, f"{refused.code} {[saying.heard for saying in tries]}"


def synthetic_speakers(listener, texts):
    """For each phrase, the voice that it scores lowest, if it misses that voice at all."""
    for text in texts:
        phrase, takes = Phrase(text, text), {}
        for voice in SYNTHETIC_VOICES:
            takes[voice] = [
                wake_speech.Speech(
                    f"teaching/{text}/{voice}/{take}",
                    "synthetic",
                    text,
                    partial(varied_speech, f"{text.capitalize()}{'.!'[take % 2]}", voice, take),
                )
                for take in range(SCREENING + 2 * TRIES + LATER)
            ]
        scores = {
            voice: [listener.score(phrase, speech) for speech in own[:SCREENING]]
            for voice, own in takes.items()
        }
        worst = min(scores, key=lambda voice: np.mean(scores[voice]))
        if min(scores[worst]) < 0:
            yield Speaker(worst, phrase, takes[worst][SCREENING:-LATER], takes[worst][-LATER:])


def recorded_speakers(listener):
    """Whoever said the worst of a third of the recordings teaches. The rest are reported on."""
    for text in FEW_SPEAKERS:
        phrase, said = Phrase(text, text), wake_speech.recorded(text, 36)
        tries = sorted(said[::3], key=partial(listener.score, phrase))
        if listener.score(phrase, tries[0]) < 0:
            yield Speaker("recorded", phrase, tries, [*said[1::3], *said[2::3]])


def print_false_wakes(listener, phrases):
    texts = tuple(phrase.text for phrase in phrases)
    recordings = wake_recordings.false_alarms(texts)
    for kind, seconds in SECONDS_OF_EACH_READER.items():
        recordings += wake_recordings.talk("report", kind, seconds, lambda _: texts)
    wakes, hours = [], 0
    for recording in recordings:
        listened = [phrase for phrase in phrases if phrase.text in recording.phrases]
        wakes += [event for event in listener.events(listened, recording) if event.detected]
        hours += len(listened) * recording.seconds / 3600
    print(
        f"After teaching, {len(wakes)} false wakes in {hours:.1f} hours for one phrase:"
        f" {len(wakes) / hours:.2f} an hour.",
        [(event.phrase, event.heard, round(event.score, 1)) for event in wakes],
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("report", "fit"), default="report")
    parser.add_argument("--no-false-wakes", action="store_true")
    parser.add_argument("--phrases", type=int, default=12, help="for the synthetic voices")
    arguments = parser.parse_args()
    listener, count = Listener(), arguments.phrases
    if arguments.half == "report":
        speakers = [*synthetic_speakers(listener, wake_phrases.SYNTHETIC_REPORTED[:count])]
        speakers += recorded_speakers(listener)
    else:
        speakers = [*synthetic_speakers(listener, wake_phrases.MORE_PHRASES[:count])]
    counts, phrases = {"Synthetic": [], "Recorded": []}, []
    for speaker in speakers:
        taught, why_not = listener.taught(speaker)
        missed = [listener.misses(phrase, speaker.later) for phrase in (speaker.phrase, taught)]
        kind = "Recorded" if speaker.label == "recorded" else "Synthetic"
        counts[kind].append((len(speaker.later), *missed))
        phrases.append(taught)
        change = why_not or f"{taught.sensitivity:g}; {', '.join(taught.spellings)}"
        said = f"{speaker.phrase.text} ({speaker.label})"
        print(f"{said}: {change}. Of {len(speaker.later)}, missed {missed[0]} and then {missed[1]}")
    rows = []
    for kind, own in counts.items():
        if own:
            said, *missed = zip(*own, strict=True)
            rates = ("{:.0%} ({:.0%} to {:.0%})".format(*rate_interval(m, said)) for m in missed)
            rows.append([kind, len(own), sum(said), *rates])
    print_table(["Speakers", "How many", "Later sayings", "Missed before", "After"], rows)
    if not arguments.no_false_wakes:
        print_false_wakes(listener, phrases)


if __name__ == "__main__":
    main()
