"""Speech to text: from audio to segments, through Parakeet, to what was said."""

from collections.abc import Iterable, Iterator

from ..audio import Samples
from ..parakeet.conditioning import condition
from ..parakeet.speech_model import Parakeet
from ..parakeet.transducer import Floats, Model
from ..runtime import Cancellation
from .command_segmenter import CommandSegmenter
from .decoder import Decoded, Decoder, SearchKind
from .guides import Guides
from .segmenter import Segment, Segmenter, segments_of
from .speech_or_noise import is_speech


class Recognizer:
    """A loaded model with its decoder. It keeps nothing of a request, so all of them share it."""

    def __init__(self, model: Model, search: SearchKind = "beam") -> None:
        self.model = model
        self.parakeet = Parakeet(model)
        self.decoder = Decoder(self.parakeet, search)
        CommandSegmenter()  # loads the voice detector, which the first request would wait for

    def encode(self, samples: Samples, cancellation: Cancellation) -> Floats:
        """A segment's frames."""
        return self.model.encode(condition(samples), cancellation)

    def transcribe_segment(
        self,
        segment: Segment,
        guides: Guides | None,
        language: str | None,
        cancellation: Cancellation,
    ) -> Decoded:
        """Its text is empty if the segment is only noise."""
        frames = self.encode(segment.samples, cancellation)
        if not is_speech(segment, self.parakeet, frames, cancellation):
            return Decoded("", "", "")
        return self.decoder.decode(frames, guides, language, cancellation)

    def transcribe_blocks(
        self, blocks: Iterable[Samples], guides: Guides | None, language: str | None
    ) -> Iterator[Decoded]:
        """Every voice in a recording of any length: each segment that has words, in turn."""
        return self._spoken(segments_of(blocks, Segmenter()), guides, language)

    def transcribe(
        self, samples: Samples, guides: Guides | None = None, language: str | None = None
    ) -> str:
        """The text of every voice in a recording."""
        return Decoded.joined(self.transcribe_blocks([samples], guides, language)).text

    def transcribe_command(
        self, samples: Samples, guides: Guides | None = None, language: str | None = None
    ) -> Decoded:
        """The speaker's part alone, as the server would answer a request with this audio."""
        segments = segments_of([samples], CommandSegmenter())
        return Decoded.joined(self._spoken(segments, guides, language))

    def _spoken(
        self, segments: Iterable[Segment], guides: Guides | None, language: str | None
    ) -> Iterator[Decoded]:
        for segment in segments:
            if (said := self.transcribe_segment(segment, guides, language, Cancellation())).text:
                yield said
