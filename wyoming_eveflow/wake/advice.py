"""Which phrases the user is warned against."""

import re
from collections.abc import Sequence

from ..pronunciation import in_latin

WEAK = "it is short or common in everyday speech, so it may be missed or wake by mistake"
# At ten thousand words an hour, a phrase this likely is said by chance every six hours.
_EVERYDAY = -11.0


def is_weak(forms: Sequence[str], commonness: float = _EVERYDAY) -> bool:
    """Whether it has one syllable, or a log-probability that says it is heard every day."""
    voiced = re.sub(r"(?<=[aeiouy][^aeiouy ])e(?=s?\b)", "", in_latin(forms[0]))
    return len(re.findall(r"[aeiouy]+|\b\w\b", voiced)) < 2 or commonness > _EVERYDAY
