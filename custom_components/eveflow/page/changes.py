"""Makes a proposed fix in the phrases or the hotword list, and takes it back."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Final

import voluptuous as vol
from homeassistant.util.ulid import ulid_now

from ..coordinator import EveflowCoordinator
from ..hotwords import Hotword
from ..messages import one_line
from ..phrase import Phrase, phrases_of
from ..protocol import MAX_NOTES_LENGTH, MAX_TEXT_LENGTH, Json

type Undo = Callable[[], Awaitable[None]]

_TEXT: Final = vol.All(str, one_line, vol.Length(1, MAX_TEXT_LENGTH))


def _before_and_after(highest: float) -> vol.ExactSequence:
    return vol.ExactSequence([vol.All(vol.Coerce(float), vol.Range(max=highest))] * 2)


_PHRASE_FIX: Final = {
    "phrase": str,
    "added": [_TEXT],
    "removed": [str],
    "sensitivity": _before_and_after(1),
}
_NAME_FIX: Final = {
    "name": _TEXT,
    "is_listed": bool,
    "sounds_like": [str],
    "added": [_TEXT],
    "weight": _before_and_after(5),
}
#: The part of the server's proposal that says what to change.
FIX: Final = vol.Any(
    *(vol.Schema(fix, required=True, extra=vol.REMOVE_EXTRA) for fix in (_PHRASE_FIX, _NAME_FIX))
)


class RefusedError(Exception):
    """The change isn't made. The argument names the page's message."""


def check(coordinator: EveflowCoordinator, fix: Json) -> None:
    """Raises `RefusedError` if the fix couldn't be made."""
    if "phrase" in fix:
        _phrase_for(coordinator, fix["phrase"])
    else:
        _hotword_for(coordinator, fix)


async def async_apply(coordinator: EveflowCoordinator, fix: Json) -> Undo:
    if "phrase" in fix:
        await _async_change_phrase(coordinator, fix)
        back = {"added": fix["removed"], "removed": fix["added"]}
        back["sensitivity"] = fix["sensitivity"][::-1]
        return partial(_async_change_phrase, coordinator, fix | back)
    before, after = _hotword_for(coordinator, fix)
    await _async_swap_hotword(coordinator, before, after)
    return partial(_async_swap_hotword, coordinator, after, before)


def _phrase_for(coordinator: EveflowCoordinator, name: str) -> tuple[str, Phrase]:
    for subentry_id, phrase in phrases_of(coordinator.config_entry).items():
        if phrase.name == name:
            return subentry_id, phrase
    raise RefusedError("phrase-not-ours")


async def _async_change_phrase(coordinator: EveflowCoordinator, fix: Json) -> None:
    subentry_id, phrase = _phrase_for(coordinator, fix["phrase"])
    old, new = fix["sensitivity"]
    if old != new and phrase.sensitivity != old:
        raise RefusedError("changed-meanwhile")
    spellings = [text for text in phrase.spellings if text not in fix["removed"]]
    await coordinator.async_change_phrase(
        subentry_id,
        spellings=[*dict.fromkeys([*spellings, *fix["added"]])],
        sensitivity=phrase.sensitivity if old == new else new,
    )


def _hotword_for(coordinator: EveflowCoordinator, fix: Json) -> tuple[Hotword | None, Hotword]:
    """The list's item before and after. The user's own notes stay as they wrote them."""
    new = Hotword(uid=ulid_now(), text=fix["name"], notes=None, enabled=True)
    listed = [word for word in coordinator.settings.words if word.key == new.key]
    before = next((word for word in reversed(listed) if word.enabled), None)
    if listed and before is None:
        raise RefusedError("ticked-off")
    notes = (before.notes if before else None) or ""
    # These notes replace those of the server's own file, so they take its spellings over.
    inherited = [text for text in fix["sounds_like"] if text not in one_line(notes)]
    lines = [notes.rstrip()]
    if spellings := [*inherited, *fix["added"]]:
        lines.append(f"sounds like: {', '.join(spellings)}")
    if fix["weight"][0] != fix["weight"][1]:
        lines.append(f"weight: {fix['weight'][1]:g}")
    notes = "\n".join(filter(None, lines))
    if len(notes) > MAX_NOTES_LENGTH:
        raise RefusedError("too-many-spellings")
    return before, replace(before or new, notes=notes or None)


async def _async_swap_hotword(
    coordinator: EveflowCoordinator, old: Hotword | None, new: Hotword | None
) -> None:
    words = coordinator.settings.words
    if old is not None and old not in words:
        raise RefusedError("changed-meanwhile")
    swapped = [*words, new] if old is None else [new if word == old else word for word in words]
    await coordinator.async_change_settings(words=[word for word in swapped if word])
