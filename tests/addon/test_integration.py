import errno
import os
import shutil
import zipfile
from pathlib import Path

import pytest
from eveflow_addon.integration import RECEIPT, Outcome, install


@pytest.fixture
def target(config_dir):
    return config_dir / "custom_components" / "eveflow"


def snapshot(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def test_installs_and_touches_nothing_else(release, config_dir, target):
    neighbour = target.with_name("other")
    neighbour.mkdir(parents=True)
    (neighbour / "manifest.json").write_text("{}")
    before = snapshot(config_dir)

    assert install(release("1"), config_dir) is Outcome.INSTALLED

    assert set(snapshot(target)) == {"manifest.json", "translations/1.json", RECEIPT}
    assert sorted(target.parent.iterdir()) == [target, neighbour]
    shutil.rmtree(target)
    assert snapshot(config_dir) == before


def test_a_current_copy_is_not_rewritten(release, config_dir, target):
    install(release("1"), config_dir)
    inode = target.stat().st_ino
    assert install(release("1"), config_dir) is Outcome.CURRENT
    assert target.stat().st_ino == inode


def test_an_update_replaces_a_copy_that_has_been_run_and_browsed(release, config_dir, target):
    install(release("1"), config_dir)
    (target / "__pycache__").mkdir()
    for litter in ("__pycache__/todo.cpython-314.pyc", ".DS_Store", "._manifest.json"):
        (target / litter).write_bytes(b"\0")

    assert install(release("2"), config_dir) is Outcome.UPDATED

    assert set(snapshot(target)) == {"manifest.json", "translations/2.json", RECEIPT}
    assert (target / "manifest.json").read_text() == '{"version": "2"}'
    assert list(target.parent.iterdir()) == [target]


def link_elsewhere(target):
    target.symlink_to(target.rename(target.parents[1] / "checkout"))


def link_nowhere(target):
    shutil.rmtree(target)
    target.symlink_to("/config/seen-only-by-home-assistant")


@pytest.mark.parametrize(
    "take_over",
    [
        pytest.param(lambda target: (target / RECEIPT).unlink(), id="from HACS"),
        pytest.param(lambda target: (target / "manifest.json").write_text("{}"), id="edited"),
        pytest.param(lambda target: (target / "mine.py").write_text(""), id="added to"),
        pytest.param(lambda target: (target / RECEIPT).write_bytes(b"\xff"), id="bad receipt"),
        link_elsewhere,
        link_nowhere,
    ],
)
def test_someone_elses_copy_is_left_alone(release, config_dir, target, take_over):
    install(release("1"), config_dir)
    take_over(target)
    before = snapshot(config_dir), target.lstat()

    assert install(release("2"), config_dir) is Outcome.FOREIGN

    assert (snapshot(config_dir), target.lstat().st_ino) == (before[0], before[1].st_ino)


def test_a_full_disk_keeps_the_old_copy(release, config_dir, monkeypatch):
    install(release("1"), config_dir)
    before = snapshot(config_dir)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        install(release("2"), config_dir)
    assert snapshot(config_dir) == before


@pytest.mark.parametrize("renames_done", [0, 1])
def test_the_start_after_a_kill_finishes_the_update(
    release, config_dir, target, monkeypatch, renames_done
):
    install(release("1"), config_dir)
    allowed = [Path.rename] * renames_done
    with monkeypatch.context() as killed:
        killed.setattr(shutil, "rmtree", lambda *_, **__: None)
        killed.setattr(Path, "rename", lambda *paths: allowed.pop()(*paths))
        with pytest.raises(IndexError):
            install(release("2"), config_dir)
    assert {path.parent for path in target.parent.glob("*/manifest.json")} <= {target}

    install(release("2"), config_dir)

    assert list(target.parent.iterdir()) == [target]
    assert (target / "manifest.json").read_bytes() == zipfile.Path(
        release("2"), "manifest.json"
    ).read_bytes()
