"""A phrase that the user removed never comes back, whatever becomes of the disk."""

import resource
from contextlib import contextmanager

import pytest

from wyoming_eveflow.options import Options
from wyoming_eveflow.server.layer_store import LayerStore
from wyoming_eveflow.settings import Layer, Settings
from wyoming_eveflow.storage import UnwritableFolder


@contextmanager
def full_disk():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def layer(*phrases):
    return Layer.parse({"phrases": [{"name": text, "text": text} for text in phrases]})


def phrases_at_start(folder):
    return [phrase.text for phrase in Settings(Options(), LayerStore(folder).load()).phrases]


def test_damaged_settings_on_a_full_disk(tmp_path, caplog):
    (tmp_path / "settings.json").write_text('{"version": 1, "lay')
    with caplog.at_level("CRITICAL"), full_disk():  # pytest's log is a file too
        while_full = [phrases_at_start(tmp_path) for _ in range(2)]
    assert while_full == [[], []]
    assert phrases_at_start(tmp_path) == []
    assert (tmp_path / "settings.json.damaged-1").read_text() == '{"version": 1, "lay'


@pytest.mark.parametrize(
    ("stored", "pushed", "after_restart"),
    [
        (None, ["jarvis"], []),
        (["hey eve", "jarvis"], ["jarvis"], []),
        (["jarvis"], ["jarvis", "computer"], ["jarvis"]),
    ],
    ids=["default-removed", "removed", "added"],
)
def test_a_change_that_does_not_fit_on_the_disk(tmp_path, stored, pushed, after_restart):
    store = LayerStore(tmp_path)
    if stored:
        store.save(layer(*stored))
    with pytest.raises(UnwritableFolder), full_disk():
        store.save(layer(*pushed))
    assert phrases_at_start(tmp_path) == after_restart
    store.save(layer(*pushed))
    assert phrases_at_start(tmp_path) == pushed
    assert [path.name for path in tmp_path.iterdir()] == ["settings.json"]
