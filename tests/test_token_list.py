import io
import json

import pytest
import sentencepiece

from wyoming_eveflow.errors import ModelError
from wyoming_eveflow.token_list import read_pieces

PIECES = ("<unk>", "▁the", "▁", "ё", "1")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_list_of_pieces_and_numbers(tmp_path, encoding, newline):
    lines = [f"{piece} {token}" for token, piece in enumerate([*PIECES, "<blk>"])]
    (tmp_path / "vocab.txt").write_bytes(newline.join([*reversed(lines), ""]).encode(encoding))
    assert read_pieces(tmp_path / "vocab.txt") == PIECES


def test_tokenizer_json(tmp_path):
    vocabulary = {piece: token for token, piece in reversed(list(enumerate(PIECES)))}
    (tmp_path / "tokenizer.json").write_text(json.dumps({"model": {"vocab": vocabulary}}))
    assert read_pieces(tmp_path / "tokenizer.json") == PIECES


def test_a_sentencepiece_model(tmp_path):
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["abba cab"]), model_writer=written, model_type="char", minloglevel=2
    )
    (tmp_path / "tokenizer.model").write_bytes(written.getvalue())
    pieces = read_pieces(tmp_path / "tokenizer.model")
    assert pieces[0] == "<unk>"
    assert {"a", "b", "c", "▁"} < set(pieces)


@pytest.mark.parametrize("name", ["tokens.txt", "tokenizer.json", "tokenizer.model"])
@pytest.mark.parametrize("content", [b"", b"nonsense\n", b"\xff\xfe\x00", b"[]"])
def test_a_damaged_file_is_named(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelError, match=name):
        read_pieces(tmp_path / name)
