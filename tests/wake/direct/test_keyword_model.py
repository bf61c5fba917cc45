import csv
import shutil

import kaldi_native_fbank
import numpy as np
import onnx
import pytest

from harness.mixing import hiss, pad
from harness.paths import TEST_DATA
from harness.synthesis import VOICES, speak
from wyoming_eveflow.errors import ModelError
from wyoming_eveflow.wake.detector import WakeDetector
from wyoming_eveflow.wake.direct.download import KeywordFiles
from wyoming_eveflow.wake.direct.features import logarithm, mel_energies
from wyoming_eveflow.wake.direct.keyword_model import KeywordModel
from wyoming_eveflow.wake.direct.vocabulary import Pieces


@pytest.fixture
def files(wake_model, tmp_path):
    """A copy of the model that may be changed."""
    for path in vars(KeywordFiles.find(wake_model)).values():
        shutil.copyfile(path, tmp_path / path.name)
    return KeywordFiles.find(tmp_path)


def test_features_match_kaldi():
    audio = pad(hiss(0.5, -30) + 0.1, 0.1, 0)
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins, options.mel_opts.high_freq = 80, -400
    bank = kaldi_native_fbank.OnlineFbank(options)
    bank.accept_waveform(16000, audio.tolist())
    expected = [bank.get_frame(index) for index in range(bank.num_frames_ready)]
    np.testing.assert_allclose(logarithm(mel_energies(audio)), expected, atol=0.01)


def test_pieces_match_the_reference(keyword_model):
    expected = {"HEY EVE": "▁HE Y ▁E VE"}
    if TEST_DATA:
        with (TEST_DATA / "models/wake-phrase-tokens.tsv").open(encoding="utf-8") as table:
            expected = dict(list(csv.reader(table, delimiter="\t"))[1:])
    pieces = keyword_model.pieces
    for phrase, split in expected.items():
        assert [pieces.texts[token] for token in pieces.encode(phrase.title())] == split.split()


@pytest.mark.parametrize("engine", ["direct", "sherpa"])
def test_a_folder_with_only_a_piece_list_works(files, tmp_path, listening, woken, engine):
    files.sentencepiece.unlink()
    pieces = Pieces(KeywordFiles.find(tmp_path))
    assert pieces.decode(pieces.encode("what's up zoë")) == "what's up zoe"
    detector = listening(WakeDetector(tmp_path, engine), "computer")
    assert woken(detector, pad(speak("Computer.", VOICES[1]), 0.5, 1.5)) == ["computer"]


def test_an_encoder_with_a_symbolic_batch_axis_works(files, tmp_path, listening, woken):
    encoder = onnx.load(files.encoder)
    for tensor in encoder.graph.input:
        next(d for d in tensor.type.tensor_type.shape.dim if d.dim_value <= 1).dim_param = "N"
    onnx.save(encoder, files.encoder)
    detector = listening(WakeDetector(tmp_path), "computer")
    assert woken(detector, pad(speak("Computer.", VOICES[1]), 0.5, 1.5)) == ["computer"]


def test_an_encoder_that_fails_on_its_first_chunk_is_reported(files, tmp_path):
    encoder = onnx.load(files.encoder)
    next(entry for entry in encoder.metadata_props if entry.key == "T").value = "46"
    onnx.save(encoder, files.encoder)
    with pytest.raises(ModelError, match="is broken"):
        KeywordModel(tmp_path)


@pytest.mark.parametrize(
    ("part", "content", "reason"),
    [
        ("encoder", "cut off", "Can't load"),
        ("sentencepiece", "cut off", "Can't load"),
        ("tokens", "one two three", "Can't read the vocabulary"),
        ("tokens", "<blk> 0\nA 1\n", "has 2 pieces"),
    ],
)
def test_a_damaged_file_is_named(files, tmp_path, part, content, reason):
    getattr(files, part).write_text(content)
    with pytest.raises(ModelError, match=reason):
        KeywordModel(tmp_path)
