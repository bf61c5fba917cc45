import pytest

from wyoming_eveflow import memory
from wyoming_eveflow.memory import MemoryShortage, reporting_shortage, require_memory


@pytest.mark.parametrize(
    ("membership", "limited"),
    [
        ("0::/", "memory.max"),
        ("0::/system.slice/eveflow.service", "system.slice/eveflow.service/memory.max"),
        ("0::/system.slice/eveflow.service", "system.slice/memory.max"),
        ("4:memory:/docker/1f\n0::/", "memory/memory.limit_in_bytes"),
    ],
    ids=["container", "service", "slice", "version-1"],
)
def test_a_control_groups_limit_counts(tmp_path, monkeypatch, membership, limited):
    (tmp_path / "cgroup").write_text(f"{membership}\n")
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "cgroup")
    monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path)
    (limit := tmp_path / limited).parent.mkdir(parents=True, exist_ok=True)
    limit.write_text("max\n")
    require_memory(1_000_000, "a test")
    limit.write_text("1000000\n")
    with pytest.raises(MemoryShortage, match="for a test: it needs 1 MB, and 0 MB is free"):
        require_memory(1_000_000, "a test")


def test_other_errors_pass_unchanged():
    with pytest.raises(ValueError, match="bad graph"), reporting_shortage("a test"):
        raise ValueError("bad graph")
