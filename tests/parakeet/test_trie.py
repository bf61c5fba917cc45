from hypothesis import given
from hypothesis import strategies as st

from wyoming_eveflow.parakeet.trie import Trie
from wyoming_eveflow.parakeet.vocabulary import Vocabulary

VOCABULARY = Vocabulary(["<unk>", "▁", "a", "b", "é", "▁A", "▁ab", "Be", "eea", "▁bab", "."])
letters = st.text("abe", min_size=1, max_size=5)


@given(st.lists(letters, max_size=8), st.just("") | letters)
def test_the_next_pieces_are_those_that_stay_inside_a_spelling(spellings, prefix):
    trie = Trie(spellings, VOCABULARY)
    expected = [
        token
        for token, spelled in enumerate(VOCABULARY.spellings)
        if spelled and any(spelling.startswith(prefix + spelled) for spelling in spellings)
    ]
    assert sorted(trie.next_pieces(prefix, in_word=True)) == expected
    assert (prefix in trie) == (prefix in spellings)
    if prefix:
        assert trie.has_prefix(prefix) == any(s.startswith(prefix) for s in spellings)


def test_a_name_starts_with_a_word():
    pieces = Trie(["abe"], VOCABULARY).next_pieces("", in_word=False)
    assert sorted(VOCABULARY.texts[token] for token in pieces) == [" A", " ab"]
