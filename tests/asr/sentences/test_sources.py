"""Files of sentences as people save them, and files that can't be used."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wyoming_eveflow.asr.sentences.grammar import Grammars
from wyoming_eveflow.asr.sentences.parser import parse
from wyoming_eveflow.asr.sentences.sources import MAX_FILE_BYTES, SentenceSources

CLEAN = """language: en
intents:
  Mode:
    data:
      - sentences:
          - "café mode {state} for {name}"
lists:
  state:
    values: [on, off, no]
  name:
    values:
      - 007
      - in: Lamp (left)
        context: {domain: light}
"""


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "  \r\n").encode(),
        f"---\n# Mine\n{CLEAN}expansion_rules:\nskip_words:\n".encode(),
        CLEAN.replace("language: en", 'language: "en-GB"').encode(),
        CLEAN.replace("sentences:\n          -", "sentences:").encode(),
    ],
    ids=range(7),
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (path := tmp_path / "modes.yaml").write_bytes(saved)
    sources = SentenceSources.read([path]) + SentenceSources.pushed({"built_in": {"en": {}}})
    automaton = Grammars(sources, "en").automaton("en")
    assert parse(automaton, "cafe mode no for lamp left").text == "café mode no for Lamp (left)"
    assert list(sources.sets[0].plain_values) == ["on", "off", "no", "007", "Lamp (left)"]


def test_a_folder_is_read_as_custom_sentences_is(tmp_path):
    for name in ("de/a.yaml", "b.yml", "notes.txt", ".hidden.yaml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("skip_words: [um]")
    sets = SentenceSources.read([tmp_path]).sets
    assert [(s.name, s.language) for s in sets] == [
        (str(tmp_path / "b.yml"), None),
        (str(tmp_path / "de/a.yaml"), "de"),
    ]


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "can't be read"),
        (b"intents: [", "line 1"),
        (CLEAN.encode("cp1252"), "isn't YAML in UTF-8"),
        (b"turn on the light", "none of the headings"),
        (b"language: ja\nlists:", "doesn't know its language"),
        (b"intents: {Do: {data: [{slots: {}}]}}", "intents > Do > data > 0 > sentences"),
        (b"lists: {n: {range: {from: a, to: 2}}}", "lists > n > range > from"),
        (f"{ALIASES}skip_words: *a40".encode(), "more than 250,000 parts"),
        (b" " * (MAX_FILE_BYTES + 1), "larger than 4 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_the_rest_work(tmp_path, content, cause):
    bad, good = tmp_path / "bad.yaml", tmp_path / "good.yaml"
    good.write_text(CLEAN)
    if content is not None:
        bad.write_bytes(content)
    sources = SentenceSources.read([bad, good])
    assert [s.name for s in sources.sets] == [str(good)]
    assert [refusal.name for refusal in sources.refused] == [str(bad)]
    assert cause in sources.refused[0].reason


TEMPLATE = st.text("ab 1(){}[]<>|;:.@\\", max_size=10)
KEYS = [
    "intents",
    "data",
    "sentences",
    "lists",
    "a",
    "values",
    "in",
    "context",
    "range",
    "from",
    "to",
]
JSON = st.recursive(
    TEMPLATE | st.integers(-3, 3) | st.none(),
    lambda part: (
        st.lists(part, max_size=2) | st.dictionaries(st.sampled_from(KEYS), part, max_size=2)
    ),
)


@given(JSON, st.lists(TEMPLATE, max_size=3), TEMPLATE, st.text("ab 1.", max_size=6))
def test_any_content_compiles_or_is_refused_by_name(junk, templates, rule, heard):
    block = {"sentences": templates, "slots": {"a": junk}, "requires_context": {"a": junk}}
    shaped = {
        "intents": {"Do": {"data": [block, {"sentences": templates}]}},
        "expansion_rules": {"a": rule},
        "lists": {"b": {"values": [rule, {"in": "b", "out": junk, "context": {"a": junk}}]}},
    }
    sets = [
        {"name": n, "language": None, "content": c} for n, c in (("junk", junk), ("shaped", shaped))
    ]
    grammars = Grammars(SentenceSources.pushed({"sets": sets, "built_in": {"en": {}}}), "en")
    assert {refusal.name for refusal in grammars.refused} <= {"junk", "shaped"}
    sentence = parse(grammars.automaton("en"), heard)
    assert sentence is None or sentence.text.strip()
