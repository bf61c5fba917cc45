"""Commands in other languages, with and without the names that they use.

Needs EVEFLOW_TEST_DATA.
"""

import re
from functools import cache
from itertools import groupby

import jiwer
import numpy as np

from benchmarks.data import name_utterances
from benchmarks.data.name_utterances import Utterance, as_said, has_false_name, mentions, percent
from benchmarks.report import print_table
from harness import corpus
from wyoming_eveflow.asr.lexicon import Lexicon
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.parakeet.languages import LANGUAGES

# A word belongs to another language if it is this common there, and ten times rarer in this one.
FOREIGN_ZIPF = 4.0
# The package keeps only a few languages at once.
lexicon = cache(Lexicon)


def names_in(command):
    """Runs of capitalised words. Only Russian commands start with a capital that isn't a name."""
    words = re.sub(r"\b\w'|^[А-Я]\w+", "", command).split()
    runs = groupby(words, key=lambda word: word[0].isupper())
    return [" ".join(run) for capitalised, run in runs if capitalised]


def has_drifted(utterance, text):
    """Whether the text has a wrong word that belongs to another of the model's languages."""
    code = utterance.clip.row["language"]
    wrong = set(as_said(text, code).split()) - set(as_said(utterance.clip.text, code).split())
    return any(
        lexicon(other).zipf(word) > max(FOREIGN_ZIPF, lexicon(code).zipf(word) + 1)
        for word in wrong
        if len(word) > 2
        for other in LANGUAGES
    )


def word_error_rate(utterances, texts):
    counts = [
        jiwer.process_words(as_said(u.clip.text, u.language), as_said(text, u.language))
        for u, text in zip(utterances, texts, strict=True)
    ]
    errors = [c.substitutions + c.deletions + c.insertions for c in counts]
    return percent(errors, [len(c.references[0]) for c in counts])


def row(recognizer, code, clips):
    listed = tuple(sorted({name for clip in clips for name in names_in(clip.text)}))
    utterances = [Utterance(clip, listed, language=code) for clip in clips]
    plain, biased = (name_utterances.transcripts(recognizer, utterances, s) for s in (0, 1))
    unhinted = name_utterances.transcripts(
        recognizer, [Utterance(c, (), language=None) for c in clips]
    )

    def right(texts):
        pairs = zip(clips, texts, strict=True)
        found = [mentions(text, name, code) for c, text in pairs for name in names_in(c.text)]
        return f"{np.sum(found, dtype=int)} of {len(found)}"

    return [
        code,
        len(clips),
        *(word_error_rate(utterances, texts) for texts in (plain, biased)),
        *map(right, (plain, biased)),
        *(sum(map(has_false_name, utterances, texts)) for texts in (plain, biased)),
        *(sum(map(has_drifted, utterances, texts)) for texts in (unhinted, plain)),
    ]


def main():
    recognizer = Recognizer(name_utterances.RememberingModel())
    by_language = {}
    for clip in corpus.clips("commands-other-languages"):
        by_language.setdefault(clip.row["language"], []).append(clip)
    header = ["Language", "Clips"]
    for measure in ("WER", "Names right", "False names"):
        header += [f"{measure}, no list", f"{measure}, listed"]
    header += ["Drifted, no language", "Drifted, language given"]
    print_table(header, [row(recognizer, code, clips) for code, clips in by_language.items()])


if __name__ == "__main__":
    main()
