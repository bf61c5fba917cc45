"""Word error rate on LibriSpeech, beside the float model and the stock int8 export.

python -m benchmarks.asr.error_rate [--minutes 32] [--seed 1]
"""

import argparse
import json
import random

import jiwer
import numpy as np

from benchmarks.data.home import Home
from benchmarks.data.name_utterances import percent
from benchmarks.report import print_table, stock_exports
from harness.corpus import clips
from harness.paths import CACHE
from harness.scoring import words
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.parakeet.install.store import DEFAULT_MODEL, load_parakeet
from wyoming_eveflow.runtime import Runtime


def sample(minutes, seed):
    shuffled = clips("librispeech")
    random.Random(seed).shuffle(shuffled)
    count = np.searchsorted(np.cumsum([clip.seconds for clip in shuffled]), minutes * 60) + 1
    return shuffled[:count]


def load_onnx_asr(quantisation, threads):
    import onnx_asr
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    folder = stock_exports() / "onnx-asr"
    return onnx_asr.load_model(
        "nemo-conformer-tdt", folder, quantization=quantisation, sess_options=options
    )


def stock_transcripts(chosen, quantisation, threads):
    """They don't change with our code, so they are kept between runs."""
    path = CACHE / f"onnx-asr-{quantisation or 'float'}.json"
    known = json.loads(path.read_text()) if path.exists() else {}
    if missing := [clip for clip in chosen if clip.row["path"] not in known]:
        model = load_onnx_asr(quantisation, threads)
        known |= {clip.row["path"]: model.recognize(clip.samples) for clip in missing}
        path.write_text(json.dumps(known))
    return [known[clip.row["path"]] for clip in chosen]


def errors(chosen, transcripts):
    alignments = (
        jiwer.process_words(words(clip.text), words(text))
        for clip, text in zip(chosen, transcripts, strict=True)
    )
    return np.array([each.substitutions + each.deletions + each.insertions for each in alignments])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=32)
    # The cropping and the noise floor were chosen on seed 0's sample.
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    chosen = sample(arguments.minutes, arguments.seed)
    lengths = [len(words(clip.text).split()) for clip in chosen]

    ours = Recognizer(load_parakeet(DEFAULT_MODEL, CACHE, Runtime(arguments.threads)))
    guides = Home({}).guides(ours.decoder)
    transcripts = {
        "Eveflow, as a file": [ours.transcribe(clip.samples, guides, "en") for clip in chosen],
        "Eveflow, as a request": [
            ours.transcribe_command(clip.samples, guides, "en").text for clip in chosen
        ],
    }
    for name, kind in () if arguments.no_peers else (("Float", None), ("Stock int8", "int8")):
        transcripts[name] = stock_transcripts(chosen, kind, arguments.threads)
    rows = [
        (name, percent(errors(chosen, texts), lengths, 2)) for name, texts in transcripts.items()
    ]
    minutes = sum(clip.seconds for clip in chosen) / 60
    print(f"{len(chosen)} clips, {minutes:.0f} minutes, {sum(lengths)} words\n")
    print_table(("Model", "Word error rate (95% interval)"), rows)


if __name__ == "__main__":
    main()
