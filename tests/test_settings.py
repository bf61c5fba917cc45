import pytest

from wyoming_eveflow.errors import EveflowError
from wyoming_eveflow.options import Options
from wyoming_eveflow.server.layer_store import LayerStore
from wyoming_eveflow.settings import Layer, Settings


def phrases(layer=None, **options):
    settings = Settings(Options(**options), None if layer is None else Layer.parse(layer))
    return [(phrase.name, phrase.text) for phrase in settings.phrases]


def test_the_default_phrase_is_for_when_nobody_has_chosen():
    assert phrases() == [("hey_eve", "hey eve")]
    assert phrases(wake=("Jarvis",)) == [("jarvis", "Jarvis")]
    assert phrases({}) == []


def test_home_assistant_wins_where_both_hold_a_phrase():
    layer = {"phrases": [{"name": "j", "text": "JARVIS!", "enabled": False}]}
    assert phrases(layer, wake=("jarvis", "alexa")) == [("alexa", "alexa")]


def test_the_default_phrase_is_english_in_any_home():
    [phrase] = Settings(Options(language="de")).phrases
    assert phrase.language == "en"


def test_a_later_phrase_with_a_taken_name_gets_a_suffix():
    layer = {"phrases": [{"name": "hey_eve", "text": "computer"}]}
    assert phrases(layer, wake=("hey eve",)) == [("hey_eve", "computer"), ("hey_eve_2", "hey eve")]


def test_other_spellings_follow_a_bar():
    [phrase] = Settings(Options(wake=(" hey eve | hay eev ||hey eef",), sensitivity=0.7)).phrases
    assert (phrase.text, phrase.spellings) == ("hey eve", ("hay eev", "hey eef"))
    assert phrase.sensitivity == 0.7


def test_each_phrase_takes_the_language_of_its_source():
    pushed = [{"name": "a", "text": "a"}, {"name": "b", "text": "b", "language": "fr"}]
    layer = Layer.parse({"language": "de", "phrases": pushed})
    settings = Settings(Options(wake=("c",), language="nl"), layer)
    assert [phrase.language for phrase in settings.phrases] == ["de", "fr", "nl"]


def test_too_many_phrases_are_refused():
    with pytest.raises(EveflowError, match="101 wake phrases are over the limit of 100"):
        phrases(wake=tuple(f"phrase {n}" for n in range(101)))


def test_a_newer_integrations_fields_are_passed_over():
    layer = {"colour": 1, "phrases": [{"name": "a", "text": "b", "colour": 2}]}
    assert phrases(layer) == [("a", "b")]


def test_a_stored_layer_comes_back_and_is_not_written_twice(tmp_path):
    layer = Layer.parse({"hotwords": [{"text": 'Пётр "1"\n\ud800', "notes": "weight: 2"}]})
    assert LayerStore(tmp_path).load() is None
    LayerStore(tmp_path).save(layer)
    store, written = LayerStore(tmp_path), (tmp_path / "settings.json").stat()
    assert store.load() == layer
    store.save(layer)
    assert (tmp_path / "settings.json").stat().st_ino == written.st_ino


@pytest.mark.parametrize(
    "damage",
    [b"", bytes(64), b'{"version": 1, "lay', b"[]", b"\xff", b'{"version": 1, "layer": 5}'],
)
def test_a_damaged_file_is_set_aside_and_reported(tmp_path, caplog, damage):
    for number in (1, 2):
        (tmp_path / "settings.json").write_bytes(damage)
        assert LayerStore(tmp_path).load() == Layer.parse({})
        assert (tmp_path / f"settings.json.damaged-{number}").read_bytes() == damage
        assert f"kept as settings.json.damaged-{number}" in caplog.text
    assert LayerStore(tmp_path).load() == Layer.parse({})
