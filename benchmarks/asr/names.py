"""Names right and false names, beside no biasing, the greedy search and sherpa-onnx's hotwords.

Needs EVEFLOW_TEST_DATA and EVEFLOW_STOCK_EXPORTS.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import jiwer
import numpy as np
from matplotlib.figure import Figure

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
STRENGTHS = (0.5, 0.7, 1.0, 1.4, 2.0)
PEER_SCORES = (2.0, 3.0, 5.0)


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


def plot(curves, path):
    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for label, results in curves.items():
        points = {at: (100 * np.mean(f), 100 * np.mean(r)) for at, (r, f) in results.items()}
        axes.plot(*zip(*points.values(), strict=True), marker="o", label=label)
        for setting, point in points.items():
            axes.annotate(f"{setting:g}", point, (5, -10), textcoords="offset points", size=8)
    axes.set(xlabel="Clips with a false name (%)", ylabel="Names right (%)", ylim=(0, 100))
    axes.set_title(f"64 hard names in synthetic speech, noise at {SNR_DB} dB")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right", title="Points show the strength or score")
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sentences", type=int, default=200, help="LibriSpeech clips")
    parser.add_argument("--plot", type=Path, default=Path("docs/images/names.png"))
    arguments = parser.parse_args()
    model = name_utterances.RememberingModel()
    beam, greedy = Recognizer(model), Recognizer(model, "greedy")
    short_list, long_list = commands(), commands(1000)
    sentences = name_utterances.librispeech(arguments.sentences)

    def curve(transcribe, settings):
        return {at: name_results(short_list, transcribe(short_list, at)) for at in settings}

    curves = {
        "Eveflow": curve(partial(name_utterances.transcripts, beam), STRENGTHS),
        "--search greedy": curve(partial(name_utterances.transcripts, greedy), STRENGTHS),
        "sherpa-onnx": (peer := curve(names_peer.transcripts, PEER_SCORES)),
        "No biasing": curve(partial(name_utterances.transcripts, beam), [0]),
    }
    plot(curves, arguments.plot)
    best = min(peer, key=lambda score: peer[score][0].count(False) + sum(peer[score][1]))

    print(f"{hardware()}. 95% intervals in brackets.\n")
    systems = {
        "Eveflow": partial(name_utterances.transcripts, beam),
        "`--search greedy`": partial(name_utterances.transcripts, greedy),
        "No biasing": partial(name_utterances.transcripts, beam, strength=0),
        f"sherpa-onnx, score {best:g}": partial(names_peer.transcripts, score=best),
    }
    measures = ["Names right", "Clips with a false name"]
    measures += [f"{measure}, 1,000 more listed" for measure in measures]
    measures += ["LibriSpeech B-WER", "LibriSpeech U-WER"]
    columns = [accuracy(system, short_list, long_list, sentences) for system in systems.values()]
    print_table(["", *systems], zip(measures, *columns, strict=True))
    print_table(
        ["Setting", "Names right", "Clips with a false name"],
        [
            (f"{label}, {at:g}", f"{np.mean(right):.1%}", sum(false))
            for label, results in curves.items()
            for at, (right, false) in results.items()
        ],
    )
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
