import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from harness.mixing import hiss
from harness.paths import CACHE
from tests.parakeet.parity import EXPECTED, FEATURE_TOLERANCE, LEAST_LIKENESS, compare
from wyoming_eveflow.audio import read_file
from wyoming_eveflow.errors import ModelError
from wyoming_eveflow.parakeet.builder.encoder import MAX_FRAMES
from wyoming_eveflow.parakeet.builder.onnx_writer import quantise
from wyoming_eveflow.parakeet.install.verification import CLIP
from wyoming_eveflow.runtime import Cancellation, Cancelled, Runtime


def test_outputs_are_those_of_transformers(model):
    error, graphs = compare(model, read_file(CLIP), np.load(EXPECTED))
    assert error <= FEATURE_TOLERANCE
    assert min(graphs.values()) >= LEAST_LIKENESS, graphs


def test_a_row_does_not_depend_on_its_batch(model):
    frames = model.encode(read_file(CLIP), Cancellation())[:6]
    tokens = [300, 5000, 7, 8000, 1234, 4321]
    predictions = model.predict([model.start] * 6, tokens)
    together = model.join(frames, predictions)
    for row, token in enumerate(tokens):
        alone = model.join(frames[row : row + 1], model.predict([model.start], [token]))
        np.testing.assert_allclose(alone[0], together[row], atol=1e-3)


@pytest.mark.parametrize("frames", [1, 2, MAX_FRAMES])
def test_encodes_from_one_frame_to_the_longest(model, frames):
    encoded = model.encode(hiss(frames * 0.08), Cancellation())
    assert len(encoded) == frames
    assert np.isfinite(encoded).all()


def test_cancelled_work_raises_and_the_model_carries_on(model):
    cancellation = Cancellation()
    cancellation.cancel()
    with pytest.raises(Cancelled):
        model.encode(hiss(1), cancellation)
    assert len(model.encode(hiss(0.8), Cancellation())) == 10


@given(arrays(np.float32, (3, 5), elements=st.floats(-100, 100, width=32)))
def test_quantised_weights_are_close_and_cannot_saturate_on_avx2(weight):
    integers, scales = quantise(weight)
    assert 2 * 255 * int(np.abs(integers).max()) <= np.iinfo(np.int16).max
    assert (np.abs(integers * scales[:, None] - weight) <= scales[:, None] * 0.501).all()


def test_the_build_is_all_that_is_left_and_is_under_700_mb(model):
    [home] = (CACHE / "models/parakeet").glob("parakeet-tdt-0.6b-v3-*")
    [build] = (path for path in home.iterdir() if path.is_dir())
    assert sum(path.stat().st_size for path in build.iterdir()) < 700e6


def test_an_absent_provider_is_named_beside_those_present():
    with pytest.raises(ModelError, match=r"no provider 'Abacus'.*CPUExecutionProvider"):
        Runtime(provider="Abacus")
