import os
import stat
from concurrent.futures import ThreadPoolExecutor

from wyoming_eveflow.identity import load_identity


def test_the_token_is_made_once_and_for_its_owners_eyes_only(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        [identity] = set(pool.map(load_identity, [tmp_path / "new"] * 4))
    assert stat.S_IMODE((tmp_path / "new/token.json").stat().st_mode) == 0o600
    assert identity.token not in repr(identity)
    assert identity.token != load_identity(tmp_path / "other").token


def test_a_damaged_token_is_replaced_without_being_logged(tmp_path, caplog):
    old, file = load_identity(tmp_path), tmp_path / "token.json"
    file.write_bytes(file.read_bytes()[:-3])
    assert load_identity(tmp_path).token != old.token
    assert "token.json.damaged-1" in caplog.text
    assert old.token not in caplog.text


def test_what_root_makes_belongs_to_the_owner_of_the_folder(tmp_path):
    """Anyone else can only check that the files are their own."""
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(tmp_path, *owner)
    load_identity(tmp_path / "share/eveflow")
    made = {path.name: path.stat() for path in tmp_path.rglob("*")}
    assert {"share", "eveflow", "token.json"} <= set(made)
    assert {(status.st_uid, status.st_gid) for status in made.values()} == {owner}
