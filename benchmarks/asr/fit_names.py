"""Fits and writes asr/names/name_weights.json, on speech that no benchmark reports on.

Needs the `flite` program.
"""

import json
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.data import name_utterances
from benchmarks.data.name_utterances import as_said, mentions
from wyoming_eveflow.asr.names.hotwords import Hotword
from wyoming_eveflow.asr.names.matches import without_overlaps
from wyoming_eveflow.asr.names.name_scoring import WEIGHTS_FILE, Evidence
from wyoming_eveflow.asr.names.name_search import most_rivals
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.asr.rescoring import MOST_SPELLING_COST
from wyoming_eveflow.asr.utterance import Utterance
from wyoming_eveflow.runtime import Cancellation

LIBRISPEECH_CLIPS = 300
SHRINKAGE = 0.3


@dataclass(frozen=True)
class Contest:
    """Rivals for the same words, and which of them are right. None may be."""

    evidence: list[Evidence]
    right: list[bool]


def contests(decoder, text, listed, frames):
    """Scores every rival in full, where the search itself would give up on the hopeless."""
    hotwords = decoder.compile(map(Hotword, listed))
    utterance = Utterance(decoder.parakeet, frames, hotwords, "en", Cancellation())
    transcript, search = utterance.transcript, utterance.name_search()
    rivals = search.rivals(strength=1)[: most_rivals(transcript)]
    search.score_spellings(rivals, [MOST_SPELLING_COST] * len(rivals))
    search.score_sounds(rivals)

    def errors(*matches):
        kept = without_overlaps([*matches, *search.spelled])
        written = transcript.written_with((match.span, match.name.text) for match in kept)
        return Levenshtein.distance(as_said(written), as_said(text))

    said = {
        rival: errors(rival.match)
        for rival in rivals
        if mentions(text, rival.match.name.text) and errors(rival.match) < errors()
    }
    while said:
        best = min(said, key=said.get)
        near = [rival for rival in rivals if rival.match.span.overlaps(best.match.span)]
        yield Contest([r.evidence for r in near], [said.get(r) == said[best] for r in near])
        rivals = [rival for rival in rivals if rival not in near]
        said = {rival: said[rival] for rival in rivals if rival in said}
    yield from (Contest([rival.evidence], [False]) for rival in rivals)


def fit(all_contests):
    """Newton's method. In each contest the best path takes part too, with log-odds of 0."""
    values = np.array([e for contest in all_contests for e in contest.evidence], float)
    sizes = [len(contest.right) for contest in all_contests]
    starts = np.cumsum([0, *sizes[:-1]])
    wanted = np.concatenate([np.array(c.right) / max(sum(c.right), 1) for c in all_contests])
    prior = SHRINKAGE * np.diag(values.var(axis=0) + 1e-3)
    weights = np.zeros(values.shape[1])
    for _ in range(25):
        odds = np.exp(values @ weights)
        chances = odds / np.repeat(1 + np.add.reduceat(odds, starts), sizes)
        weighted = values * chances[:, None]
        means = np.add.reduceat(weighted, starts)
        curvature = weighted.T @ values - means.T @ means + prior
        weights -= np.linalg.solve(curvature, values.T @ (chances - wanted) + prior @ weights)
    return Evidence(*weights.round(2).tolist())


def main():
    model = name_utterances.RememberingModel()
    recognizer = Recognizer(model)
    utterances = name_utterances.tuning_utterances()
    utterances += name_utterances.librispeech(LIBRISPEECH_CLIPS, for_tuning=True)
    found = [
        contest
        for u in utterances
        for frames in name_utterances.segment_frames(recognizer, u)
        for contest in contests(recognizer.decoder, u.clip.text, u.listed, frames)
    ]
    WEIGHTS_FILE.write_text(json.dumps(fit(found)._asdict(), indent=1) + "\n")


if __name__ == "__main__":
    main()
