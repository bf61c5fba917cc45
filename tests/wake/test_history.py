import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wyoming_eveflow.wake.engine import STEP
from wyoming_eveflow.wake.history import History


@given(st.integers(0, 2**40), st.integers(0, 5), st.integers(-STEP, 6 * STEP))
def test_gives_back_what_it_heard_after_silence(origin, steps, start):
    audio = np.arange(1, steps * STEP + 1, dtype=np.float32)
    history = History(origin)
    for step in audio.reshape(-1, STEP):
        history.add(step)
    assert np.array_equal(history.since(origin + start), np.pad(audio, (STEP, 0))[STEP + start :])
