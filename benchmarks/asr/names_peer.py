"""sherpa-onnx's own hotwords, on the stock export in EVEFLOW_STOCK_EXPORTS."""

import hashlib
import re
from functools import cache

import sherpa_onnx

from benchmarks.report import stock_exports
from harness import paths
from wyoming_eveflow.audio import SAMPLE_RATE


def transcripts(utterances, score):
    return [_transcribe(utterance, score) for utterance in utterances]


def _transcribe(utterance, score):
    """Kept on disk between runs."""
    # It matches pieces exactly, so each name is given as listed and as a sentence would have it.
    # One name with a character that it can't encode would make it drop the whole list.
    names = (re.sub(r"[^\w .'-]", "", name) for name in utterance.listed)
    casings = {way for name in names for way in (name, name.lower(), name.capitalize())}
    hotwords = "/".join(f"{name} :{score}" for name in sorted(casings))
    samples = utterance.samples
    key = hashlib.sha256(f"{sherpa_onnx.__version__} {hotwords}".encode() + samples.tobytes())
    path = paths.CACHE / "sherpa-transcripts" / f"{key.hexdigest()[:24]}.txt"
    if not path.exists():
        stream = _recognizer().create_stream(hotwords)
        stream.accept_waveform(SAMPLE_RATE, samples)
        _recognizer().decode_stream(stream)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(stream.result.text, encoding="utf-8")
    return path.read_text(encoding="utf-8")


@cache
def _recognizer():
    folder = stock_exports() / "sherpa"
    return sherpa_onnx.OfflineRecognizer.from_transducer(
        *(str(folder / f"{part}.int8.onnx") for part in ("encoder", "decoder", "joiner")),
        tokens=str(folder / "tokens.txt"),
        model_type="nemo_transducer",
        decoding_method="modified_beam_search",
        modeling_unit="bpe",
        bpe_vocab=str(folder / "bpe.vocab"),
    )
