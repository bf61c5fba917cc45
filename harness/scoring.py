"""Compares transcripts with what was said."""

import re

import jiwer


def words(text):
    """Text without case and punctuation, with titles spelled as LibriSpeech does."""
    titles = {"mr": "mister", "mrs": "missus", "dr": "doctor", "st": "saint"}
    return " ".join(titles.get(word, word) for word in re.findall(r"\w+(?:'\w+)*", text.lower()))


def word_error_rate(references, transcripts):
    return jiwer.wer([words(text) for text in references], [words(text) for text in transcripts])
