"""The Supervisor drops what it doesn't understand without a word, so the files are checked here."""

import json
import re

import pytest
import yaml
from eveflow_addon.options import Options

from tests.addon.supervisor import ADDON, CONFIG
from tests.manual import ROOT
from wyoming_eveflow import __version__
from wyoming_eveflow.cli import main as cli


def server_options(tmp_path, monkeypatch, **chosen):
    """What the server makes of the add-on's options."""
    path = tmp_path / "options.json"
    path.write_text(json.dumps(CONFIG["options"] | chosen))
    served = []
    monkeypatch.setattr("wyoming_eveflow.server.app.serve", served.append)
    assert cli.main(Options.read(path).flags) == 0
    return served[0]


def test_by_default_it_serves_both_halves_quietly(tmp_path, monkeypatch):
    options = server_options(tmp_path, monkeypatch)
    assert (options.only, options.debug, options.no_zeroconf) == (None, False, True)
    assert Options.read(tmp_path / "options.json").install_integration
    assert CONFIG["ports"] == {"10300/tcp": None}


def test_it_starts_before_home_assistant():
    assert CONFIG["startup"] == "services"


def test_an_emptied_field_means_the_default(tmp_path, monkeypatch):
    emptied = server_options(tmp_path, monkeypatch, asr_model="", wake_model=" ")
    assert emptied == server_options(tmp_path, monkeypatch)


def allowed_values():
    for name, rule in CONFIG["schema"].items():
        kind, choices = re.fullmatch(r"(bool|str|int|list)(?:\((.+)\))?\??", rule).groups("")
        values = {"bool": [False], "str": ["-a b"]}.get(kind) or re.split("[,|]", choices)
        if name != "install_integration":
            yield from ((name, value) for value in values if value != "both")


@pytest.mark.parametrize(("name", "value"), list(allowed_values()))
def test_every_option_reaches_the_server(tmp_path, monkeypatch, name, value):
    assert str(getattr(server_options(tmp_path, monkeypatch, **{name: value}), name)) == str(value)


@pytest.mark.parametrize("language", ["en", "de"])
def test_everything_is_translated(language):
    texts = yaml.safe_load((ADDON / "translations" / f"{language}.yaml").read_bytes())
    assert texts["network"].keys() == CONFIG["ports"].keys()
    assert {name: set(text) for name, text in texts["configuration"].items()} == {
        name: {"name", "description"} for name in CONFIG["schema"]
    }


def test_every_option_is_documented():
    documented = re.findall(r"^\| `(\w+)` \|", (ADDON / "DOCS.md").read_text("utf-8"), re.M)
    assert documented == list(CONFIG["schema"])


def test_the_three_parts_have_one_version():
    manifest = json.loads((ROOT / "custom_components/eveflow/manifest.json").read_bytes())
    assert CONFIG["version"] == manifest["version"] == __version__


def test_the_store_finds_one_addon():
    """It takes every config.* file outside hidden folders for one."""
    folders = [folder for folder in ROOT.iterdir() if not folder.name.startswith(".")]
    found = [path for folder in folders for path in folder.rglob("config.*")]
    assert [path for path in found if path.suffix in (".json", ".yaml", ".yml")] == [
        ADDON / "config.yaml"
    ]
    assert yaml.safe_load((ROOT / "repository.yaml").read_bytes())["name"]
