import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.parakeet.scripted import ScriptedModel
from wyoming_eveflow.asr.decoder import Decoder
from wyoming_eveflow.asr.names.hotwords import (
    MAX_FILE_BYTES,
    MAX_HOTWORDS,
    Hotword,
    parse_hotword,
    read_hotwords,
)
from wyoming_eveflow.errors import EveflowError
from wyoming_eveflow.parakeet.speech_model import Parakeet

CLEAN = "Zoë's lamp\nSiobhan | sounds like: shiv awn, shivon | weight: 1.5\n#1 <fan> {{a|b}} @/\n"
SIOBHAN = Hotword("Siobhan", ("shiv awn", "shivon"), 1.5)
EXPECTED = [Hotword("Zoë's lamp"), SIOBHAN, Hotword("#1 <fan> {{a|b}} @/")]
DECODER = Decoder(Parakeet(ScriptedModel()))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("hotwords") / "names.txt"

    def read(content):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        hotwords, refused = read_hotwords(path)
        if refused:
            raise EveflowError(refused[0].reason, refused[0].code)
        return hotwords

    return read


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \t\n\n  "),
        CLEAN.replace(" ", "\xa0 "),
        CLEAN.replace("'", "’"),
        CLEAN.replace("\n", "\u200b\n"),
        CLEAN.replace("1.5", "1,5"),
        CLEAN.rstrip(),
        CLEAN + CLEAN,
        unicodedata.normalize("NFD", CLEAN),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, saved):
    def heard_as(hotwords):
        [index] = DECODER.compile(hotwords).indexes("en")
        return [(n.text.replace("’", "'"), n.weight, n.spellings) for n in index.names]

    assert read(CLEAN) == EXPECTED
    assert heard_as(read(saved)) == heard_as(EXPECTED)


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        ("Siobhan", "sounds like: shiv awn\nsounds like: shivon\nweight: 1.5"),
        ("Siobhan", "Sounds like: shiv awn; shivon, weight: 1.5"),
        ("Siobhan", 'sounds like: "shiv awn", “shivon” weight = 1.5'),
        ("Siobhan", "- klingt wie: shiv awn, shivon\n- Gewicht: 1,5"),
        (
            "Siobhan",
            "My sister. Her scale shows weight: no.\nsounds like: shiv awn, shivon|weight:1.5",
        ),
        ("Siobhan | sounds like: shiv awn, shivon", "weight: 1.5"),
        ("Siobhan | sounds like shiv awn, shivon | weight 1.5", None),
        ("Siobhan|soundslike=shiv awn|shivon|weight1.5", None),
        ("Siobhan | sound like: shiv awn, shivon | wieght: 1.5", None),
        ("Siobhan", "sounds like shiv awn, shivon\nWeight scale is hers\nweight 1,5"),
        ("Siobhan", "Klingt wie shiv awn, shivon, Gewicht 1,5\nheight: 2"),
    ],
)
def test_notes_as_people_type_them(text, notes):
    assert parse_hotword(text, notes) == SIOBHAN


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.encode("cp1252"), "isn't UTF-8"),
        (CLEAN.encode("utf-16"), "isn't UTF-8"),
        (b"L\0a\0m\0p\0", "isn't UTF-8"),
        ("Lamp\n\nFan | weight: heavy", "line 3: The hotword 'Fan' has the weight 'heavy'"),
        ("Kodi | boost: 2", "line 1: The hotword 'Kodi' has the note 'boost: 2'"),
        ("Kodi | 2.5", "has the note '2.5'"),
        ("Fan | weight: nan", "has the weight 'nan'"),
        ("Fan | weight: 50", "use a number up to 5"),
        ("Fan | sounds like: " + "a," * 9, 'more than 8 "sounds like"'),
        ("a\n" * (MAX_HOTWORDS + 1), "the limit is 20,000"),
        ("a" * (MAX_FILE_BYTES + 1), "larger than 8 MB"),
    ],
    ids=lambda value: value if len(value) < 60 else "",
)
def test_a_bad_file_names_its_cause(read, content, cause):
    with pytest.raises(EveflowError, match=cause):
        read(content)


def test_a_bad_line_is_named_and_the_others_are_read(tmp_path):
    (path := tmp_path / "names.txt").write_text("Lamp\nKodi | weight: 10\nKitchen | Left\n")
    hotwords, [refusal] = read_hotwords(path)
    assert hotwords == [Hotword("Lamp"), Hotword("Kitchen | Left")]
    assert refusal.text == "Kodi | weight: 10"
    assert "line 2" in refusal.reason


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("SIOBHAN", ("SIOBHAN", 1.5, "shivawn")),
        ("Siobhan | weight: 1", ("Siobhan", 1, "shivawn")),
        ("Siobhan | sounds like: chevonne", ("Siobhan", 1.5, "chevonne")),
    ],
)
def test_a_name_listed_again_keeps_the_notes_that_it_lacks(later, expected):
    [index] = DECODER.compile([SIOBHAN, parse_hotword(later)]).indexes("en")
    assert [(name.text, name.weight, name.spellings[1]) for name in index.names] == [expected]


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in (tmp_path / "absent.txt", tmp_path):
        with pytest.raises(EveflowError, match=f"{path} can't be read"):
            read_hotwords(path)


_SYNTAX = ["|", " | weight: ", " | sounds like: ", "\n", "\r\n", ",", "2", "-1", "1e9", "Lamp", " "]
_TYPED = st.lists(st.sampled_from(_SYNTAX) | st.text(max_size=6), max_size=15).map("".join)


@given(st.binary(max_size=60) | _TYPED)
def test_any_file_is_refused_clearly_or_compiles(read, content):
    try:
        hotwords = read(content)
    except EveflowError as error:
        refusal = error
    else:
        compiled = DECODER.compile(hotwords)
        assert compiled.active + len(compiled.refused) <= len(hotwords)
        assert all(hotword.text and hotword.strength <= 5 for hotword in hotwords)
        return
    assert refusal.code.startswith("invalid-hotword")
    assert "names.txt" in str(refusal)
