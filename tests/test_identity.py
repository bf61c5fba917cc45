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
