import os
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pytest

from harness.serving import environment, run_command
from wyoming_eveflow.cli import main as cli
from wyoming_eveflow.options import Options, default_threads

MANUAL = Path(__file__).parents[2] / "docs/reference/configuration.md"


@pytest.fixture
def options(monkeypatch):
    """The options that the server would get."""

    def options(*arguments, **variables):
        monkeypatch.setattr(os, "environ", environment(**variables))
        return cli.read_options(cli.argument_parser().parse_args(arguments))

    return options


def test_flags_win_over_the_environment(options):
    chosen = options(
        *("--threads", "3", "spot", "--only", "wake", "a.wav"),
        EVEFLOW_THREADS="1",
        EVEFLOW_WAKE="hey eve|hay eev; Hey, Zoë;",
        EVEFLOW_DEBUG="Yes",
        EVEFLOW_HOTWORDS="~/names.txt",
        EVEFLOW_URI="",
        HOME="/home/eve",
    )
    assert (chosen.threads, chosen.only, chosen.debug) == (3, "wake", True)
    assert [phrase.strip() for phrase in chosen.wake] == ["hey eve|hay eev", "Hey, Zoë"]
    assert (chosen.hotwords, chosen.uri) == (Path("/home/eve/names.txt"), Options.uri)


@pytest.mark.parametrize(
    ("arguments", "variables", "message"),
    [
        (["--sensitivity", "nan"], {}, "not between 0 and 1"),
        (["--wake", "hey", "jarvis"], {}, "needs quotes"),
        (["--language", "german"], {}, "'german' is not one of bg, cs"),
        ([], {"EVEFLOW_ONLY": "both"}, "EVEFLOW_ONLY: invalid choice"),
        ([], {"EVEFLOW_DEBUG": "maybe"}, "EVEFLOW_DEBUG must be true or false"),
        (["--provider", "Abacus"], {}, "no provider 'Abacus'"),
        (["--hotwords", "missing.txt"], {}, "missing.txt can't be read"),
        (["--sentences", "missing.yaml"], {}, "missing.yaml can't be read"),
        (["transcribe", "missing.wav"], {}, "Can't read missing.wav"),
    ],
)
def test_a_mistake_is_named_before_any_download(tmp_path, arguments, variables, message):
    flags = ("--data-dir", tmp_path, "--uri", "tcp://127.0.0.1:0")
    result = run_command(*flags, *arguments, **variables)
    assert result.returncode in (1, 2)
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert not (tmp_path / "models").exists()


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "wyoming_eveflow", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "transcribe" in result.stdout
    assert not re.search("numpy|onnx|asyncio", result.stderr)


@pytest.mark.parametrize(("quota", "threads"), [("max", 4), ("150000", 2), ("10000", 1)])
def test_default_threads_follow_a_containers_quota(tmp_path, monkeypatch, quota, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    (tmp_path / "cpu.max").write_text(f"{quota} 100000\n")
    assert default_threads(tmp_path / "cpu.max") == threads


def test_the_manual_lists_every_flag():
    manual = MANUAL.read_text("utf-8")
    flags = [f"`--{field.name.replace('_', '-')}" for field in fields(Options)]
    assert [flag for flag in flags if flag not in manual] == []
