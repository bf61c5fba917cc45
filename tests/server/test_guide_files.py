import unicodedata

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from harness.scoring import words
from harness.synthesis import speak
from wyoming_eveflow.guide_sources import CompiledGuides, GuideFiles
from wyoming_eveflow.options import Options
from wyoming_eveflow.settings import GuideSettings


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "hotwords.txt"
    path.write_text("LAMP 2\n")
    return path


@pytest.fixture
async def server(start, file):
    return await start(only="asr", hotwords=file)


async def transcript(server):
    return await (await server.connect()).transcribe(speak("Turn on lamp two."))


async def test_an_edit_applies_to_the_next_command(server, file):
    assert "LAMP 2" in await transcript(server)
    saved = file.with_suffix(".tmp")  # as editors save: beside it, then renamed
    saved.write_text(unicodedata.normalize("NFD", "\ufeff Lámp 2 \r\n\r\nLámp 2\r\n"), "utf-8")
    saved.replace(file)
    assert "Lámp 2" in await transcript(server)


async def test_a_spoiled_or_missing_file_keeps_its_last_contents(server, file, caplog):
    client = await server.connect()
    file.write_text("Küche\n", "utf-16")
    await client.describe()
    assert "LAMP 2" in await transcript(server)
    assert caplog.text.count("isn't UTF-8") == 1
    file.unlink()
    await client.describe()
    await client.sync()
    assert server.services.engines.guides.hotwords == 1

    file.write_text("Fan\nHeater\n")
    watcher = await server.control()
    await client.describe()
    await watcher.wait_for_status(lambda status: status["asr"]["hotwords"] == 2)


@pytest.mark.parametrize("content", [b"Kodi | weight: 10\nLAMP 2", "Küche".encode("utf-16")])
async def test_a_bad_file_is_named_and_the_server_starts(start, file, content):
    file.write_bytes(content)
    watcher = await (await start(only="asr", hotwords=file)).control()
    [refusal] = watcher.status["asr"]["refused"]
    assert str(file) in refusal["reason"]
    assert watcher.status["asr"]["hotwords"] == content.count(b"LAMP")


async def test_home_assistants_spelling_wins_over_the_files(server):
    await (await server.control()).configure(hotwords=["lAmP 2"], language="ja")
    assert "lAmP 2" in await transcript(server)


PIECES = ["\n", "\r\n", "|", " sounds like: ", " weight: ", "2", "-", "Lamp", "\ufeff", "#", ","]
TEXT = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=12).map("".join)


@given(content=TEXT.map(str.encode) | st.binary(max_size=20))
def test_any_file_compiles_or_is_refused_by_name(recognizer, tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "fuzzed-hotwords.txt"
    path.write_bytes(content)
    files = GuideFiles(Options(hotwords=path)).reread()
    compiled = CompiledGuides.of(recognizer.decoder, files, GuideSettings((), 1, "en", {}, False))
    assert all(str(path) in refusal.reason for refusal in files.refused)
    listed = len(files.hotwords) + len(files.refused)
    assert compiled.hotwords + len(compiled.refused_hotwords) <= listed


SCENES = "intents: {Scene: {data: [{sentences: ['go to SCENE {1..9:n} %s']}]}}"


async def test_an_edit_of_the_sentences_applies_to_the_next_command(start, tmp_path):
    (folder := tmp_path / "sentences").mkdir()
    client = await (await start(only="asr", sentences=(folder,))).connect()
    said = speak("Go to scene two, right away.")
    assert words(await client.transcribe(said)) == "go to scene two right away"
    (folder / "scenes.yaml").write_text(SCENES % "rightaway")
    assert await client.transcribe(said) == "Go to SCENE two rightaway."


async def test_home_assistant_sends_sentences_and_switches_them_off(asr_server):
    contents = {"good": yaml.safe_load(SCENES % "rightaway"), "bad": yaml.safe_load(SCENES % "<x>")}
    sets = [{"name": name, "content": content} for name, content in contents.items()]
    watcher, client = await asr_server.control(), await asr_server.connect()
    said = speak("Go to scene two, right away.")

    assert (
        await watcher.configure(sentences={"sets": [*sets, {"name": "junk", "content": 7}]}) is None
    )
    status = watcher.status["asr"]["sentences"]
    assert status["sets"] == 2
    assert [refusal["name"] for refusal in status["refused"]] == ["junk", "bad"]
    assert await client.transcribe(said) == "Go to SCENE two rightaway."

    await watcher.configure(sentences={"sets": sets, "enabled": False})
    assert watcher.status["asr"]["sentences"] == {"sets": 0, "refused": []}
    assert words(await client.transcribe(said)) == "go to scene two right away"
