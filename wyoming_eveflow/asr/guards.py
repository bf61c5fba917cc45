"""What a name may never do to a command, however well it fits the sound."""

from rapidfuzz.distance import Levenshtein

from .languages import Language
from .sounds import sounds_of
from .transcript import Span, Transcript


def keeps_meaning(transcript: Transcript, span: Span, form: str, language: Language) -> bool:
    """Whether writing `form` over the span leaves on, off and every value as they were heard."""
    before = transcript.span(0, span.words.start).said.split()
    after = transcript.span(span.words.stop, len(transcript.words)).said.split()
    heard, name = span.said.split(), form.split()
    return (
        _keeps_switches(before, heard, after, name, language)
        and _keeps_numbers(heard, after, name, language)
        and _keeps_lead_to_value(heard, after, name, language)
    )


def _keeps_switches(
    before: list[str], heard: list[str], after: list[str], name: list[str], language: Language
) -> bool:
    """ "Turn off the on sweet" may become "Ensuite", but "turn the den on" never "Denon"."""
    lost = [word for word in heard if word in language.switches and word not in name]
    gained = [word for word in name if word in language.switches and word not in heard]
    if gained and ("".join(heard) != "".join(name) and (lost or gained[0] in _SURE)):
        return False
    if not lost:
        return True
    after_article = bool(before) and before[-1] in language.articles and heard[-1] not in lost
    spare = after_article or not language.switches.isdisjoint(before + after)
    return spare and _is_needed(lost, heard, name, language)


_SURE = ("on", "off")


def _keeps_numbers(heard: list[str], after: list[str], name: list[str], language: Language) -> bool:
    """ "Lamp three" is never "Lamp 2", nor is "lamp", nor is the start of "lamp two hundred"."""
    in_heard = [word for word in heard if word in language.numbers]
    in_name = [word for word in name if word in language.numbers]
    if in_name and name[-1] in language.numbers and after and after[0] in language.numbers:
        return False
    if in_heard == in_name or "".join(heard) == "".join(name):
        return True
    return not in_heard and _is_needed(in_name, name, heard, language)


def _keeps_lead_to_value(
    heard: list[str], after: list[str], name: list[str], language: Language
) -> bool:
    """The "to" of "lamp to red" stays, but that of "lamp to off" or "lamp to to red" may go."""
    if heard[-1] not in language.before_value or heard[-1] == name[-1] or not after:
        return True
    return after[0] in language.switches or after[0] in language.before_value


def _is_needed(words: list[str], phrase: list[str], other: list[str], language: Language) -> bool:
    """Whether `phrase` sounds more like `other` with these of its words than without."""
    without = [word for word in phrase if word not in words]
    whole, rest, target = sounds_of([" ".join(p) for p in (phrase, without, other)], language.code)
    return Levenshtein.distance(whole, target) < Levenshtein.distance(rest, target)
