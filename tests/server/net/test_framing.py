import io
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st
from wyoming.audio import AudioChunk
from wyoming.event import Event, read_event, write_event

from wyoming_eveflow.server.net.framing import AUDIO_CHUNK, EventParser, ProtocolError, encode

DATA = st.dictionaries(st.text(), st.none() | st.integers() | st.text(), max_size=3)
EVENTS = st.builds(Event, st.sampled_from([AUDIO_CHUNK, "ping", "é"]), DATA, st.binary())


def parse(raw, chunk):
    parser = EventParser(10_000, 10_000)
    for start in range(0, len(raw), chunk):
        parser.buffer += raw[start : start + chunk]
        while event := parser.next():
            yield event
    assert len(parser.buffer) <= 10_000


def written(events):
    file = io.BytesIO()
    for event in events:
        write_event(event, file)
    return file.getvalue()


def meaning(events):
    """Audio may come out in more pieces than went in."""
    return [
        item
        for event in events
        for item in (
            [(event.data, byte) for byte in event.payload]
            if event.type == AUDIO_CHUNK
            else [(event.type, event.data)]
        )
    ]


@given(st.lists(EVENTS, max_size=5), st.integers(1, 200))
def test_it_reads_what_the_library_writes_however_that_is_cut(events, chunk):
    assert meaning(parse(written(events), chunk)) == meaning(events)


@given(
    st.lists(st.tuples(st.sampled_from([8000, 9000]), st.integers(0, 200), st.binary(max_size=2))),
    st.integers(1, 2000),
)
def test_a_run_of_like_chunks_keeps_each_ones_audio_and_format(chunks, cut):
    events = [AudioChunk(rate, 2, 1, audio, time).event() for rate, time, audio in chunks]
    parsed = parse(written(events), cut)
    assert [(event.data["rate"], byte) for event in parsed for byte in event.payload] == [
        (rate, byte) for rate, _, audio in chunks for byte in audio
    ]


@given(st.text(), DATA)
def test_the_library_reads_what_it_writes(event_type, data):
    assert read_event(io.BytesIO(encode(Event(event_type, data)))) == Event(event_type, data)


@given(st.lists(EVENTS, min_size=1, max_size=3), st.integers(0), st.binary(max_size=4))
def test_damage_gives_events_or_a_protocol_error(events, place, junk):
    raw = written(events)
    place %= len(raw)
    with suppress(ProtocolError):
        for event in parse(raw[:place] + junk + raw[place + 1 :], 50):
            assert isinstance(event.type, str)
            assert isinstance(event.data, dict)


def test_a_stream_is_read_alike_wherever_the_network_cuts_it():
    events = [*[AudioChunk(16000, 2, 1, b"ab").event()] * 3, Event("ping"), Event("audio-stop")]
    raw = written(events)
    for cut in range(1, len(raw)):
        assert meaning(parse(raw, cut)) == meaning(events)
