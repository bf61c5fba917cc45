"""The names that a misheard command may have been meant to say."""

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from ..asr.names.hotword_set import HotwordSet
from ..asr.transcript import words_as_said
from ..pronunciation import traits_of

# As many as are seen without scrolling.
_MOST_NAMES = 5


def likest_names(heard: str, hotwords: HotwordSet) -> list[str]:
    """Those that sound most like some words of the text, the likest first."""
    index = hotwords.indexes(hotwords.language)[0]
    words = words_as_said(heard, hotwords.language)
    spans = [
        " ".join(words[start : start + count])
        for start in range(len(words))
        for count in range(1, index.most_words + 1)
    ]
    if not (spans and index.forms):
        return []
    traits = traits_of(spans, hotwords.language)
    likeness = cdist(traits, index.traits, scorer=Indel.normalized_similarity).max(axis=0)
    names = (index.forms[place][0].text for place in np.argsort(-likeness, kind="stable"))
    return [*dict.fromkeys(names)][:_MOST_NAMES]
