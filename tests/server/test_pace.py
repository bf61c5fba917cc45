import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wyoming_eveflow.server.pace import Pace

chunks = st.sampled_from([0.032, 0.064, 0.25, 1])


def verdicts(audio_times, arrivals):
    pace = Pace()
    return [pace.note(*pair) or pace.is_live for pair in zip(audio_times, arrivals, strict=True)]


@given(chunks, st.integers(0, 100))
def test_a_microphone_on_an_uneven_network_is_live(chunk, seed):
    times = np.arange(chunk, 6, chunk)
    arrivals = np.maximum.accumulate(
        times + np.random.default_rng(seed).uniform(0, 0.1, len(times))
    )
    assert all(verdicts(times, arrivals)[int(1.5 / chunk) :])


@given(chunks, st.floats(1.2, 1000))
def test_a_recording_sent_faster_than_it_plays_is_never_live(chunk, speed):
    times = np.arange(chunk, 20, chunk)
    assert not any(verdicts(times, times / speed))


def test_a_stream_is_live_again_a_second_after_a_stall():
    times = np.arange(1, 200) * 0.032
    live = np.array(verdicts(times, np.where((times > 1) & (times < 3), 3, times)))
    assert not live[(times > 2.5) & (times < 3)].any()
    assert live[times > 4].all()
