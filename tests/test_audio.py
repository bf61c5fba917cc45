import io
import os
import re
import struct
import threading

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from wyoming_eveflow.audio import SAMPLE_RATE, PcmConverter, PcmFormat, read_file
from wyoming_eveflow.errors import EveflowError


def tone(rate, seconds=0.5):
    return 0.4 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)


def assert_is_the_tone(samples, within, seconds=0.5, padding=2):
    assert samples.dtype == np.float32
    assert len(samples) == pytest.approx(seconds * SAMPLE_RATE, abs=padding)
    middle = slice(1000, 7000)
    assert np.abs(samples[middle] - tone(SAMPLE_RATE)[middle]).max() < within


@pytest.mark.parametrize("rate", [8000, 16000, 22050, 44100, 48000])
@pytest.mark.parametrize(("width", "channels"), [(1, 1), (2, 1), (2, 2), (3, 6), (4, 2)])
def test_every_pcm_format_gives_the_same_sound(rate, width, channels):
    values = np.round(tone(rate).repeat(channels) * 2 ** (8 * width - 1)).astype("<i4")
    pcm = values.view(np.uint8).reshape(-1, 4)[:, :width].tobytes()
    samples = PcmConverter(PcmFormat(rate, width, channels)).convert(pcm, last=True)
    assert_is_the_tone(samples, 0.01 if width == 1 else 0.001)


def test_unsigned_bytes_are_told_from_signed_ones():
    pcm = np.round(tone(SAMPLE_RATE) * 128 + 128).astype(np.uint8).tobytes()
    assert_is_the_tone(PcmConverter(PcmFormat(SAMPLE_RATE, 1, 1)).convert(pcm, last=True), 0.01)


@given(
    st.builds(
        PcmFormat, st.sampled_from([8000, 16000, 44100]), st.integers(1, 4), st.integers(1, 3)
    ),
    st.lists(st.binary(max_size=300), max_size=8),
)
def test_where_the_bytes_are_cut_changes_nothing(pcm_format, chunks):
    converter = PcmConverter(pcm_format)
    pieces = [*map(converter.convert, chunks), converter.convert(b"", last=True)]
    whole = PcmConverter(pcm_format).convert(b"".join(chunks), last=True)
    np.testing.assert_allclose(np.concatenate(pieces), whole, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "kind", "subtype", "rate", "channels"),
    [
        ("Küche 1.wav", "WAV", "PCM_U8", 11025, 1),
        ("a.WAV", "WAVEX", "PCM_24", 96000, 6),
        ("float.wav", "WAV", "FLOAT", 44100, 2),
        ("phone.wav", "WAV", "ULAW", 8000, 1),
        ("a.flac", "FLAC", "PCM_16", 22050, 2),
        ("a.aiff", "AIFF", "PCM_16", 44100, 2),
        ("a.ogg", "OGG", "VORBIS", 44100, 2),
        ("a.opus", "OGG", "OPUS", 48000, 1),
        ("a.mp3", "MP3", "MPEG_LAYER_III", 44100, 2),
        ("really-mp3.wav", "MP3", "MPEG_LAYER_III", 48000, 1),
        ("no-extension", "WAV", "PCM_16", 16000, 1),
    ],
)
def test_files_as_people_save_them(tmp_path, name, kind, subtype, rate, channels):
    frames = np.tile(tone(rate, 1.5)[:, None], channels)
    soundfile.write(tmp_path / name, frames, rate, subtype, format=kind)
    padding = 400 if subtype == "VORBIS" else 2  # its last block is read to the end
    assert_is_the_tone(read_file(tmp_path / name), 0.05, 1.5, padding)


def encoded(samples, kind, codec, rate=48_000, layout="mono", **options):
    """A file's bytes, with a variable bit rate."""
    with av.open(file := io.BytesIO(), "w", kind, options=options) as container:
        container.metadata["title"] = "Küche"
        stream = container.add_stream(codec, rate, layout=layout)
        stream.codec_context.qscale = codec == "libmp3lame"
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
        frame.rate = rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def seconds_in(tmp_path, content):
    (tmp_path / "memo").write_bytes(content)
    return len(read_file(tmp_path / "memo")) / SAMPLE_RATE


def test_a_variable_rate_mp3_with_no_length_header_is_read_whole(tmp_path):
    loud_then_silent = np.pad(np.random.default_rng(0).normal(0, 0.2, 48_000), (0, 5 * 48_000))
    content = encoded(loud_then_silent, "mp3", "libmp3lame", write_xing="0")
    assert seconds_in(tmp_path, content) == pytest.approx(6, abs=0.1)


@pytest.mark.parametrize(
    ("kind", "codec", "second_rate", "second_layout"),
    [
        ("ogg", "libopus", 48_000, "mono"),
        ("mp3", "libmp3lame", 48_000, "mono"),
        ("mp3", "libmp3lame", 22_050, "stereo"),
    ],
)
def test_joined_files_are_read_whole(tmp_path, caplog, kind, codec, second_rate, second_layout):
    first = encoded(tone(48_000, 2), kind, codec)
    second = encoded(tone(second_rate, 3), kind, codec, second_rate, second_layout)
    assert seconds_in(tmp_path, first + second) == pytest.approx(5, abs=0.15)
    assert not caplog.records


def test_a_chain_that_cannot_be_read_whole_is_refused(tmp_path):
    parts = [encoded(tone(48_000), "ogg", "libopus", layout=kind) for kind in ("mono", "stereo")]
    with pytest.raises(EveflowError, match="join recordings of different kinds"):
        seconds_in(tmp_path, b"".join(parts))


@pytest.mark.parametrize(("kind", "codec"), [("ipod", "aac"), ("webm", "libopus")])
def test_a_phones_or_browsers_recording(tmp_path, kind, codec):
    assert seconds_in(tmp_path, encoded(tone(48_000, 2), kind, codec)) == pytest.approx(2, abs=0.05)


def test_damage_in_the_middle_is_reported_and_the_rest_is_read(tmp_path, caplog):
    content = bytearray(encoded(tone(48_000, 4), "mp3", "libmp3lame"))
    content[len(content) // 2 : len(content) // 2 + 600] = bytes(600)
    assert 3.5 < seconds_in(tmp_path, content) < 4
    assert float(re.search(r"is damaged at (.+) s\.", caplog.text)[1]) == pytest.approx(2, abs=0.15)


def test_a_playlist_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.wav").write_bytes(wav(0))
    with pytest.raises(EveflowError, match="Can't decode"):
        seconds_in(tmp_path, b"ffconcat version 1.0\nfile other.wav\n")


def test_an_inverted_channel_does_not_cancel_the_other(tmp_path):
    frames = np.outer(tone(SAMPLE_RATE), [1, -1])
    soundfile.write(tmp_path / "a.wav", frames, SAMPLE_RATE)
    assert_is_the_tone(read_file(tmp_path / "a.wav"), 0.001)
    pcm = np.round(frames * 32768).astype("<i2").tobytes()
    assert_is_the_tone(PcmConverter(PcmFormat(SAMPLE_RATE, 2, 2)).convert(pcm, last=True), 0.001)


def wav(stated_size):
    fmt = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, SAMPLE_RATE, 2 * SAMPLE_RATE, 2, 16)
    size = struct.pack("<I", stated_size)
    pcm = np.round(tone(SAMPLE_RATE) * 32768).astype("<i2").tobytes()
    return b"RIFF" + size + b"WAVE" + fmt + b"data" + size + pcm


@pytest.mark.parametrize("stated_size", [0, 0x7FFFFFFF, 0xFFFFFFFF])
def test_a_recording_that_was_stopped_before_its_length_was_written(tmp_path, stated_size):
    (tmp_path / "a.wav").write_bytes(wav(stated_size))
    assert_is_the_tone(read_file(tmp_path / "a.wav"), 0.001)


def test_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=(wav(0x7FFFFFFF),), daemon=True).start()
    assert_is_the_tone(read_file(pipe), 0.001)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "is empty"),
        (b"turn on the light\n", "Can't decode"),
        (b"\0\0\0\x1cftypM4A " + bytes(500), "Can't decode"),
        (wav(100)[:30], "Can't decode"),
        (wav(0)[:44], "holds no audio"),
    ],
    ids=["missing", "empty", "text", "m4a", "cut", "header"],
)
def test_an_unusable_file_is_named_with_the_cause(tmp_path, content, cause):
    path = tmp_path / "memo"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(EveflowError, match=cause) as raised:
        read_file(path)
    assert str(path) in str(raised.value)
