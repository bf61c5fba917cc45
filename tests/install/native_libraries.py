"""Gives each native dependency a little real work. script/check-kvm64 runs this under qemu.

Importing is not enough, since most choose their kernels when they first run.
"""

import importlib
import os
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.parakeet.install.tiny import PIECES, write_checkpoint
from wyoming_eveflow.audio import PcmConverter, PcmFormat, read_file
from wyoming_eveflow.parakeet.install.store import load_parakeet
from wyoming_eveflow.parakeet.install.verification import CLIP, WORDS
from wyoming_eveflow.runtime import Runtime
from wyoming_eveflow.voice_activity import FRAME, VoiceActivity
from wyoming_eveflow.wake.detector import WakeDetector
from wyoming_eveflow.wake.direct.download import fetch_keyword_model
from wyoming_eveflow.wake.phrase import Phrase


def import_every_native_package(packages):
    libraries = (path.relative_to(packages) for path in packages.rglob("*.so"))
    names = {".".join([*path.parent.parts, path.name.partition(".")[0]]) for path in libraries}
    for name in sorted(names):
        # The others are plain libraries, or builds for newer processors that are chosen at import.
        if not name.rpartition(".")[2].startswith("lib") and not re.search("avx|x86_64_v", name):
            importlib.import_module(name.removesuffix(".__init__"))
    return sorted({name.partition(".")[0] for name in names})


def build_and_run_a_speech_model(folder):
    """numpy, safetensors, onnx, protobuf, onnxruntime's int8 kernels, psutil and xxhash."""
    checkpoint = write_checkpoint(folder / "checkpoint")
    assert load_parakeet(str(checkpoint), folder, Runtime(threads=2)).pieces == PIECES


def decode_and_resample(folder):
    """av and soxr."""
    import av

    speech = read_file(CLIP)
    for suffix, codec in [
        ("mp3", "libmp3lame"),
        ("ogg", "libopus"),
        ("m4a", "aac"),
        ("flac", "flac"),
    ]:
        with av.open(path := folder / f"clip.{suffix}", "w") as container:
            stream = container.add_stream(codec, 16_000, layout="mono")
            frame = av.AudioFrame.from_ndarray(speech[None, :8000], "flt", "mono")
            frame.rate = 16_000
            container.mux([*stream.encode(frame), *stream.encode(None)])
        assert 0.8 < np.linalg.norm(read_file(path)) / np.linalg.norm(speech[:8000]) < 1.2, suffix
    assert len(PcmConverter(PcmFormat(44_100, 2, 2)).convert(bytes(17_640), last=True)) == 1600


def hear_speech(folder):
    """Silero, sentencepiece, kaldi-native-fbank, sherpa-onnx, and wordfreq's msgpack and regex."""
    speech, activity = read_file(CLIP), VoiceActivity()
    assert max(map(activity, speech[: 25 * FRAME].reshape(-1, FRAME))) > 0.5
    model = Path(os.environ.get("EVEFLOW_WAKE_MODEL") or fetch_keyword_model(folder))
    for engine in ("direct", "sherpa"):
        detector = WakeDetector(model, engine)
        detector.phrases = detector.compile([Phrase("clip", WORDS)])
        assert [event.detected for event in detector.spot([speech])] == [True], engine


def match_and_parse(_):
    """rapidfuzz, PyYAML and zeroconf."""
    import yaml
    from rapidfuzz import distance, process
    from zeroconf import DNSIncoming, DNSOutgoing, DNSQuestion

    scorer = distance.Levenshtein.distance
    assert process.cdist(["lamp"] * 9, ["camp", "lamps"], scorer=scorer).sum() == 18
    assert yaml.load("a: [1]", yaml.CSafeLoader) == {"a": [1]}
    (query := DNSOutgoing(0)).add_question(DNSQuestion("_wyoming._tcp.local.", 12, 1))
    assert DNSIncoming(query.packets()[0]).questions[0].name == "_wyoming._tcp.local."


if __name__ == "__main__":
    print("Imported", *import_every_native_package(Path(sys.argv[1])), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for work in (
            build_and_run_a_speech_model,
            decode_and_resample,
            hear_speech,
            match_and_parse,
        ):
            work(Path(scratch))
            print("Ran", work.__doc__, flush=True)
