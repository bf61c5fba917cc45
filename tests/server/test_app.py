"""The server as a process: starting, refusing to start, stopping and being killed."""

import asyncio
import json
import multiprocessing
import os
import random
import signal
import socket
import subprocess
import tempfile
from contextlib import suppress

import pytest
from wyoming.user_event import UserEvent

from harness.scoring import words
from harness.serving import COMMAND, NO_DOWNLOAD, control, environment, run_command, serve
from harness.synthesis import speak
from wyoming_eveflow.cli.main import main
from wyoming_eveflow.errors import EveflowError
from wyoming_eveflow.identity import load_identity
from wyoming_eveflow.server.layer_store import LayerStore
from wyoming_eveflow.server.net.server_socket import Listener


def refusal(data_dir, *arguments, prefix=()):
    """What a server that won't start says last."""
    arguments = ("--only", "wake", "--uri", "tcp://127.0.0.1:0", "--data-dir", data_dir, *arguments)
    command = [*prefix, *COMMAND, *arguments]
    result = subprocess.run(command, env=environment(), capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    assert "Traceback" not in result.stderr
    return result.stderr.splitlines()[-1]


async def test_it_serves_and_stops_cleanly_in_the_middle_of_requests(data_dir):
    with serve(data_dir) as server:
        async with server.connect() as speaker, server.connect() as listener, server.control():
            await listener.start_detecting()
            assert words(await speaker.transcribe(speak("Stop the music."))) == "stop the music"
            await speaker.start_transcribing()
            await speaker.send_in_step(speak("Open the door."))
            server.process.send_signal(signal.SIGTERM)
            assert await speaker.receive() is await listener.receive() is None
        assert server.process.wait(60) == 0
    assert server.log.endswith("Stopped\n")
    assert "Traceback" not in server.log
    assert "music" not in server.log
    assert run_command("token", "--data-dir", data_dir).stdout == f"{server.token}\n"


def test_it_stops_in_the_middle_of_a_download(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as mirror:
        mirror.settimeout(60)
        url = f"http://127.0.0.1:{mirror.getsockname()[1]}/model"
        with (
            serve(tmp_path / "d", "--only=wake", wait=False, EVEFLOW_WAKE_MODEL_URL=url) as server,
            mirror.accept()[0],
        ):
            server.process.terminate()
            assert server.process.wait(60) == 0
    assert "isn't available" not in server.log


def test_a_second_server_on_one_data_folder_is_refused(data_dir):
    with serve(data_dir, "--only", "wake"):
        assert f"Another server is using the data folder {data_dir}" in refusal(data_dir)


def test_a_port_in_use_is_named(data_dir):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        uri = f"tcp://127.0.0.1:{taken.getsockname()[1]}"
        assert f"Can't listen on {uri}: Address already in use" in refusal(data_dir, "--uri", uri)


def test_a_read_only_folder_is_named(data_dir):
    data_dir.chmod(0o555)
    like_any_user = ("setpriv", "--bounding-set", "-dac_override") if os.geteuid() == 0 else ()
    message = refusal(data_dir, prefix=like_any_user)
    assert f"Can't write to the data folder {data_dir}: Permission denied" in message


def test_settings_from_a_newer_version_are_refused_and_kept(data_dir):
    (data_dir / "settings.json").write_text('{"version": 2}')
    assert "comes from a newer wyoming-eveflow" in refusal(data_dir)
    assert json.loads((data_dir / "settings.json").read_text()) == {"version": 2}


def test_a_wrong_model_folder_with_nothing_else_to_serve_ends_it(data_dir):
    assert "nothing to serve" in refusal(data_dir, "--wake-model", data_dir / "typo")


@pytest.mark.parametrize("uri", ["10300", "http://127.0.0.1:1", "tcp://127.0.0.1", "tcp://:1"])
def test_a_malformed_address_is_explained(uri):
    with pytest.raises(EveflowError, match="tcp://HOST:PORT"):
        Listener(uri)


def layer(number):
    return {"hotwords": [{"text": f"lamp {number} {n}"} for n in range(20)]}


async def test_kill_9_leaves_the_old_settings_or_the_new(tmp_path, monkeypatch):
    """Real servers, forked from a process that has done the imports, two at a time."""
    for name in [name for name in os.environ if name.startswith("EVEFLOW_")]:
        monkeypatch.delenv(name)
    for name, value in NO_DOWNLOAD.items():
        monkeypatch.setenv(name, value)
    forking = multiprocessing.get_context("forkserver")
    forking.set_forkserver_preload(["pytest", "wyoming_eveflow.server.app", "urllib.request"])
    await asyncio.gather(*(kill_repeatedly(forking, tmp_path / f"{n}", n) for n in range(2)))


async def kill_repeatedly(forking, folder, seed):
    folder.mkdir()
    moments, token = random.Random(seed), load_identity(folder).token
    stored, outcomes = -1, set()
    with tempfile.TemporaryDirectory() as short_path:
        uri = f"unix://{short_path}/socket"
        flags = [
            "--only",
            "wake",
            "--wake-engine",
            "direct",
            "--uri",
            uri,
            f"--data-dir={folder}",
        ]
        for _ in range(100):
            server = forking.Process(target=main, args=(flags,))
            server.start()
            try:
                answered = await change_settings_until_killed(server, uri, token, stored, moments)
            finally:
                server.kill()
                server.join()
            hotwords = LayerStore(folder).load().source["hotwords"]
            stored = int(hotwords[0]["text"].split()[1])
            assert hotwords == layer(stored)["hotwords"]
            outcomes.add(stored - answered)
    assert outcomes <= {0, 1}
    assert not list(folder.glob("*damaged*"))


async def change_settings_until_killed(server, uri, token, last, moments):
    """The number of the last layer that the server confirmed."""
    while True:
        assert server.is_alive()
        with suppress(FileNotFoundError, ConnectionRefusedError):
            async with control(uri, token) as client:
                last += 1
                await client.call("configure", id=last, layer=layer(last))
                asyncio.get_running_loop().call_later(moments.uniform(0, 0.01), server.kill)
                with suppress(ConnectionError, asyncio.IncompleteReadError):
                    while True:
                        push = {"id": last + 1, "layer": layer(last + 1)}
                        await client.send(UserEvent("eveflow.configure", push))
                        if await client.receive() is None:
                            break
                        last += 1
                return last
        await asyncio.sleep(0.002)
