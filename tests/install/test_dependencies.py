import re
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.manual import ROOT, run


def test_every_dependency_is_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    pins = dict(re.findall(r"^([\w.-]+)==(\S+)", (ROOT / "constraints.txt").read_text(), re.M))
    for requirement in (Requirement(text) for group in groups for text in group):
        pin = pins.get(canonicalize_name(requirement.name))
        assert pin, f"{requirement.name} has no pin: run script/pin"
        assert pin in requirement.specifier


@pytest.mark.install
@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_every_dependency_has_a_wheel(processor, python):
    resolved = run(
        *(Path(sys.executable).with_name("uv"), "pip", "compile", "--system-certs"),
        *("pyproject.toml", "--extra", "test", "--constraints", "constraints.txt"),
        # Only tests use the Speex that Home Assistant runs, which is published as source.
        *("--only-binary", ":all:", "--no-binary", "pyspeex-noise", "--python-version", python),
        *("--python-platform", f"{processor}-manylinux_2_28"),
        cwd=ROOT,
    )
    assert "onnxruntime==" in resolved
    assert "torch" not in resolved


@pytest.mark.install
def test_every_native_dependency_works_on_proxmoxs_kvm64_processor():
    assert "works on kvm64" in run(ROOT / "script/check-kvm64", sys.executable)
