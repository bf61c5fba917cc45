import json
import os

import pytest
import soundfile
import soxr

from harness.scoring import words
from harness.serving import environment, wake_phrase
from harness.synthesis import speak, speech_file
from wyoming_eveflow.audio import SAMPLE_RATE
from wyoming_eveflow.cli import file_commands
from wyoming_eveflow.cli import main as cli


@pytest.fixture
def run(request, data_dir, monkeypatch, capsys):
    """Gives a command's exit status and output. Parakeet is the one that is already loaded."""

    def run(*arguments):
        monkeypatch.setattr(file_commands, "load_recognizer", lambda _: recognizer)
        if "--only=wake" not in arguments:
            recognizer = request.getfixturevalue("recognizer")
        with monkeypatch.context() as inside:
            inside.setattr(os, "environ", environment())
            status = cli.main([*map(str, arguments), f"--data-dir={data_dir}"])
        return status, capsys.readouterr().out

    return run


@pytest.fixture
def recording(tmp_path):
    def recording(text):
        soundfile.write(path := tmp_path / f"{text}.flac", wake_phrase(text), SAMPLE_RATE)
        return path

    return recording


@pytest.mark.parametrize(("flags", "is_sentence"), [((), True), (("--no-sentences",), False)])
def test_transcribe_says_whether_it_wrote_a_sentence(run, tmp_path, recording, flags, is_sentence):
    (home := tmp_path / "home.yaml").write_text("lists: {name: {values: [Desk lamp]}}")
    path = recording("Set the desk lamp to a hundred percent")
    said = json.loads(run("transcribe", "--json", "--sentences", home, *flags, path)[1])
    assert said["sentence"] == is_sentence
    assert said["free_text"].startswith("Set the Desk lamp to a hundred per")
    assert said["text"] == (
        "Set the Desk lamp to 100 percent." if is_sentence else said["free_text"]
    )


def test_transcribe_takes_hotwords_and_a_stereo_mp3(run, tmp_path):
    (hotwords := tmp_path / "names.txt").write_text("Lamp_2\n")
    said = soxr.resample(speak("Turn on lamp two."), SAMPLE_RATE, 44_100)
    soundfile.write(path := tmp_path / "memo.mp3", said.repeat(2).reshape(-1, 2), 44_100)
    status, output = run("transcribe", "--json", "--hotwords", hotwords, path)
    result = json.loads(output)
    assert (status, words(result.pop("text"))) == (0, "turn on lamp_2")
    assert words(result.pop("free_text")) == "turn on lamp_2"
    assert result == {
        "file": str(path),
        "sentence": False,
        "model": "nvidia/parakeet-tdt-0.6b-v3",
        "quantisation": "int8",
        "provider": "CPUExecutionProvider",
    }


def test_a_bad_file_is_reported_and_the_others_are_done(run, tmp_path, caplog):
    (latin := tmp_path / os.fsdecode(b"K\xfcche.wav")).symlink_to(speech_file("Stop the music."))
    status, output = run("transcribe", tmp_path, latin)
    assert status == 1
    assert f"Can't read {tmp_path}: Is a directory" in caplog.text
    assert words(output).endswith("che wav stop the music")


def test_spot_gives_each_detections_time_and_score(run, wake_model, recording):
    flags = ("--only=wake", "--wake-model", wake_model, "--wake", "PC|computer", "--json")
    status, output = run("spot", *flags, recording("computer"), recording("banana"))
    said, other = map(json.loads, output.splitlines())
    [detection] = said["detections"]
    assert (status, detection["name"], other["detections"]) == (0, "pc", [])
    assert 0.9 < detection["seconds"] < 1.8
    assert detection["score"] >= detection["threshold"]
    assert (said["model"], said["quantisation"]) == (wake_model.name, "int8")


def test_spot_shows_a_near_miss_and_what_was_heard(run, wake_model, recording):
    flags = ("--only=wake", "--wake-model", wake_model, "--wake", "computer", "--sensitivity", "0")
    _, output = run("spot", *flags, recording("commuter"))
    assert "near miss 'computer', score " in output
    assert "commuter'" in output


def test_spot_says_what_was_heard_when_nothing_came_close(run, recording):
    status, output = run("spot", "--wake", "computer", recording("what time is it"))
    assert status == 0
    assert words(output).endswith("nothing came close heard what time is it")


def test_spot_needs_a_usable_phrase(run, recording, caplog):
    assert run("spot", "--wake", "!!!", recording("computer")) == (1, "")
    assert "'!!!' is refused" in caplog.text


def test_keywords_keeps_a_phrases_symbols_out_of_sherpas_syntax(run, wake_model):
    flags = ("--only=wake", "--wake-model", wake_model)
    status, output = run("keywords", *flags, "hey eve|hay eev", "@home/#bath:\nlight")
    assert status == 0
    assert {line.split("@")[1] for line in output.splitlines()} == {"hey_eve", "home_bath_light"}
    assert all(line.count("#") == line.count(":") == 1 for line in output.splitlines())
    assert run("keywords", *flags, "computer", "!!!") == (1, "")
