import zipfile

import pytest


@pytest.fixture
def config_dir(tmp_path):
    """Home Assistant's configuration folder."""
    folder = tmp_path / "homeassistant"
    folder.mkdir()
    (folder / "configuration.yaml").write_text("default_config:\n")
    return folder


@pytest.fixture
def release(tmp_path):
    """Makes an integration's archive, with one file that no other version has."""

    def make(version):
        path = tmp_path / f"{version}.zip"
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("manifest.json", f'{{"version": "{version}"}}')
            archive.writestr(f"translations/{version}.json", "{}")
        return path

    return make
