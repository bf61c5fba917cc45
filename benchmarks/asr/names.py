"""Names right and false names, beside no biasing, the greedy search and sherpa-onnx's hotwords.

Needs EVEFLOW_TEST_DATA and EVEFLOW_STOCK_EXPORTS for sherpa-onnx.
"""

import argparse
import time
from functools import partial

import jiwer
import numpy as np

from benchmarks.asr import names_peer
from benchmarks.data import name_utterances
from benchmarks.data.name_utterances import Utterance, has_false_name, mentions, more_names, percent
from benchmarks.report import hardware, print_table
from harness import corpus, scoring
from wyoming_eveflow.asr.guides import Guides
from wyoming_eveflow.asr.names.hotwords import Hotword
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.runtime import Cancellation

SNR_DB = 15
SHAPED_A_RULE = ("Eufy", "Yeelight")
# The best of 2, 3 and 5 for sherpa-onnx.
PEER_SCORE = 5.0


def commands(extra=0):
    listed = (*name_utterances.word_list("names/hotwords.txt"), *more_names(extra))
    clips = [*corpus.clips("names"), *corpus.clips("commands")]
    clips = [clip for clip in clips if clip.row.get("name") not in SHAPED_A_RULE]
    return [Utterance(clip, listed, clip.row.get("name", ""), SNR_DB) for clip in clips]


def name_results(utterances, texts):
    """For each clip with a name whether it is right, and for every clip whether one is false."""
    pairs = list(zip(utterances, texts, strict=True))
    right = [mentions(text, u.name) for u, text in pairs if u.name]
    return right, [has_false_name(u, text) for u, text in pairs]


def word_errors(utterance, text):
    """Errors on listed words, their number, and the same for the others (Le et al. 2021)."""
    aligned = jiwer.process_words(scoring.words(utterance.clip.text), scoring.words(text))
    [said], [written], [chunks] = aligned.references, aligned.hypotheses, aligned.alignments
    wrong = []
    for chunk in chunks:
        if chunk.type == "insert":
            wrong += written[chunk.hyp_start_idx : chunk.hyp_end_idx]
        elif chunk.type != "equal":
            wrong += said[chunk.ref_start_idx : chunk.ref_end_idx]
    listed_wrong, listed = (sum(w in utterance.listed for w in words) for words in (wrong, said))
    return listed_wrong, listed, len(wrong) - listed_wrong, len(said) - listed


def accuracy(transcribe, short_list, long_list, sentences):
    cells = []
    for utterances in (short_list, long_list):
        right, false = name_results(utterances, transcribe(utterances))
        cells += [percent(right), f"{sum(false)}: {percent(false)}"]
    errors = np.array(list(map(word_errors, sentences, transcribe(sentences)))).T
    return [*cells, percent(*errors[:2]), percent(*errors[2:], digits=2)]


def speed(recognizer, utterances):
    """In processor time. The search runs on one thread."""
    decoder = recognizer.decoder
    frames = [
        segment
        for u in utterances
        if 2.5 <= len(u.samples) / 16_000 <= 3.5
        for segment in name_utterances.segment_frames(recognizer, u)
    ]
    cells = []
    for count in (100, 5000):
        names = [*utterances[0].listed, *more_names(count - len(utterances[0].listed))]
        compiling, hotwords = timed(decoder.compile, map(Hotword, names))
        added = [
            timed(decoder.decode, segment, Guides(hotwords), "en", Cancellation())[0]
            - timed(decoder.decode, segment, None, "en", Cancellation())[0]
            for segment in frames
        ]
        cells.append("{:.0f} ms ({:.0f} ms)".format(*1000 * np.percentile(added, [50, 95])))
    return [*cells, f"{compiling:.2f} s"]


def timed(function, *arguments):
    began = time.thread_time()
    result = function(*arguments)
    return time.thread_time() - began, result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=200, help="LibriSpeech clips")
    parser.add_argument("--peer", action="store_true", help="run sherpa-onnx too, which is slow")
    arguments = parser.parse_args()
    model = name_utterances.RememberingModel()
    beam, greedy = Recognizer(model), Recognizer(model, "greedy")
    short_list, long_list = commands(), commands(1000)
    sentences = name_utterances.librispeech(arguments.sentences)

    print(f"{hardware()}. 95% intervals in brackets.\n")
    systems = {
        "Eveflow": partial(name_utterances.transcripts, beam),
        "`--search greedy`": partial(name_utterances.transcripts, greedy),
        "No hotwords": partial(name_utterances.transcripts, beam, strength=0),
    }
    if arguments.peer:
        systems["sherpa-onnx"] = partial(names_peer.transcripts, score=PEER_SCORE)
    measures = ["Names right", "Clips with a false name"]
    measures += [f"{measure}, 1,000 more listed" for measure in measures]
    measures += ["LibriSpeech B-WER", "LibriSpeech U-WER"]
    columns = [accuracy(system, short_list, long_list, sentences) for system in systems.values()]
    print_table(["", *systems], zip(measures, *columns, strict=True))
    measures = [f"Added to a 3 s command, {count} names" for count in ("100", "5,000")]
    print_table(
        ["Median (95th percentile)", "Eveflow", "`--search greedy`"],
        zip(
            [*measures, "Compiling 5,000 names"],
            *(speed(recognizer, short_list) for recognizer in (beam, greedy)),
            strict=True,
        ),
    )


if __name__ == "__main__":
    main()
