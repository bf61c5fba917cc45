"""A request's own `transcript_names` and `transcript_terms`, within limits of size and time."""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..errors import EveflowError
from ..runtime import Cancellation
from .job_queue import Job
from .net.limits import Limits
from .request import optional_texts, read_fields, request_schema
from .services import Services

if TYPE_CHECKING:
    from ..asr.guides import Guides

_FIELDS = ("transcript_names", "transcript_terms")


@dataclass(frozen=True)
class RequestNames:
    """The names that one transcription favours, on top of the server's hotwords."""

    names: list[str]
    terms: list[str]

    @classmethod
    def read(cls, data: dict[str, Any], limits: Limits) -> "RequestNames":
        # Counted first, since even checking the types of a huge list would hold others up.
        count = sum(len(texts) for field in _FIELDS if isinstance(texts := data.get(field), list))
        _check_limit(count, limits.request_names, "entries")
        schema = request_schema(dict.fromkeys(_FIELDS, optional_texts(count, "names")))
        fields = read_fields(schema, data, "transcribe")
        names = cls(*(fields.get(field) or [] for field in _FIELDS))
        _check_limit(names.characters, limits.request_name_characters, "characters")
        return names

    @property
    def characters(self) -> int:
        return sum(map(len, self.names + self.terms))

    async def compile(self, guides: "Guides", language: str | None, services: Services) -> "Guides":
        """`guides` with these names added. Short lists go first, so a long one delays few."""

        def extend(cancellation: Cancellation) -> "Guides":
            return guides.for_request(self.names + self.terms, language, cancellation)

        seconds = services.limits.request_name_seconds
        try:
            async with asyncio.timeout(seconds):
                return await services.name_queue.add(Job(extend, (self.characters,))).result
        except TimeoutError:
            raise EveflowError(
                f"The request's names weren't ready within the limit of {seconds:g} s", "busy"
            ) from None


def _check_limit(count: int, limit: int, things: str) -> None:
    if count > limit:
        raise EveflowError(
            f"transcript_names and transcript_terms have {count} {things}, over the limit of "
            f"{limit}. Send fewer, or list them as the server's hotwords.",
            "too-many-names",
        )
