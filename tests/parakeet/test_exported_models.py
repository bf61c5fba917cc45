"""The ONNX layouts that users already have, beside the library that defines one of them."""

import os
from importlib.resources import files
from pathlib import Path

import onnx_asr
import pytest

from harness.corpus import clips
from harness.scoring import words
from harness.synthesis import VOICES, speak
from wyoming_eveflow.asr.decoder import Decoder
from wyoming_eveflow.asr.guides import Guides
from wyoming_eveflow.asr.names.hotwords import Hotword
from wyoming_eveflow.asr.recognizer import Recognizer
from wyoming_eveflow.errors import ModelError
from wyoming_eveflow.parakeet.install.store import load_parakeet
from wyoming_eveflow.parakeet.speech_model import Parakeet
from wyoming_eveflow.runtime import Cancellation, Runtime

pytestmark = pytest.mark.stock


def linked(layout, folder):
    """The export as an unpacked archive leaves it: a level down, with macOS's notes."""
    (inner := folder / "unpacked").mkdir(parents=True)
    for path in Path(os.environ["EVEFLOW_STOCK_EXPORTS"], layout).iterdir():
        (inner / path.name).symlink_to(path)
        (inner / f"._{path.name}").write_bytes(b"\0\5\26\7")
    return inner


def test_greedy_text_equals_onnx_asrs(tmp_path):
    folder = linked("onnx-asr", tmp_path)
    preprocessor = files("onnx_asr") / "preprocessors/data/nemo128.onnx"
    (folder / "nemo128.onnx").write_bytes(preprocessor.read_bytes())
    ours = load_parakeet(str(tmp_path), tmp_path, Runtime())
    theirs = onnx_asr.load_model(
        "nemo-conformer-tdt",
        folder,
        quantization="int8",
        preprocessor_config={"use_numpy_preprocessors": False},
    )
    assert ours.quantisation == "int8"
    decoder = Decoder(Parakeet(ours))
    recordings = [clip.samples for clip in (*clips("commands")[::3], *clips("librispeech")[::700])]
    for samples in (*recordings, *(speak("Open the garage door.", voice) for voice in VOICES)):
        text = decoder.decode(ours.encode(samples, Cancellation()), None, None, Cancellation()).text
        assert text == theirs.recognize(samples)


@pytest.mark.parametrize("layout", ["onnx-asr", "sherpa"])
def test_transcribes_with_our_front_end_and_hotwords(tmp_path, layout):
    linked(layout, tmp_path)
    recognizer = Recognizer(load_parakeet(str(tmp_path), tmp_path, Runtime()))
    samples = speak("Please turn on the Govee lamp in the kitchen.")
    assert words(recognizer.transcribe(samples)).startswith("please turn on the")
    hotwords = recognizer.decoder.compile([Hotword("Govee lamp")])
    assert "Govee lamp" in recognizer.transcribe(samples, Guides(hotwords), "en")


def test_another_models_vocabulary_is_refused(tmp_path):
    tokens = linked("sherpa", tmp_path) / "tokens.txt"
    tokens.unlink()
    tokens.write_text("".join(f"p{token} {token}\n" for token in range(1024)))
    with pytest.raises(ModelError, match="8192 pieces, and the vocabulary has 1024"):
        load_parakeet(str(tmp_path), tmp_path, Runtime())
