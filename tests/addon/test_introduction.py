import logging
import time

import pytest
from eveflow_addon.introduction import announce, provide_integration
from eveflow_addon.supervisor import Supervisor

from tests.addon.supervisor import TOKEN, mock_supervisor

URI = "tcp://local-eveflow:10300"
DISCOVERIES = [("wyoming", {"uri": URI}), ("eveflow", {"uri": URI, "token": "our-token"})]


@pytest.fixture
def mock():
    with mock_supervisor() as server:
        yield server


@pytest.fixture
def supervisor(mock):
    return Supervisor(TOKEN, address=f"127.0.0.1:{mock.server_address[1]}")


def test_discovery_outlasts_an_outage_and_logs_no_token(mock, supervisor, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setattr(time, "sleep", lambda _: None)
    mock.outages += [400, 502, 502]

    announce(supervisor, URI, "our-token")

    assert list(mock.discoveries.queue) == DISCOVERIES
    assert [record.levelname for record in caplog.records].count("WARNING") == 1
    assert "our-token" not in caplog.text
    assert TOKEN not in caplog.text


def test_a_restart_is_asked_for_once_for_each_version(mock, supervisor, release, config_dir):
    for version in "1122":
        provide_integration(supervisor, release(version), config_dir)

    installed, updated = (notification["message"] for notification in mock.notifications)
    assert "installed its integration. [Restart Home Assistant]" in installed
    assert "updated its integration. [Restart Home Assistant]" in updated


@pytest.mark.parametrize(("language", "word"), [("de-CH", "Neustart"), ("fr", "restart")])
def test_it_asks_in_the_users_language(mock, supervisor, release, config_dir, language, word):
    mock.language = language
    provide_integration(supervisor, release("1"), config_dir)
    assert word in mock.notifications[0]["title"]


def test_someone_elses_copy_is_explained(mock, supervisor, release, config_dir, caplog):
    (config_dir / "custom_components" / "eveflow").mkdir(parents=True)
    provide_integration(supervisor, release("1"), config_dir)
    assert "delete that folder" in caplog.text
    assert mock.notifications == []


def test_a_failed_install_is_reported(mock, supervisor, release, config_dir, caplog):
    (config_dir / "custom_components").write_text("not a folder")
    provide_integration(supervisor, release("1"), config_dir)
    assert "Can't install the integration" in caplog.text
    assert mock.notifications == []
