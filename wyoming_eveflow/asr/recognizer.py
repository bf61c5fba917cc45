"""Speech to text: from audio to segments, through Parakeet, to what was said."""

from collections.abc import Iterable, Iterator

from ..audio import Samples
from ..parakeet.conditioning import condition, condition_excerpt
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

    def encode(
        self, samples: Samples, cancellation: Cancellation, as_excerpt: bool = False
    ) -> Floats:
        """A segment's frames."""
        conditioned = condition_excerpt(samples) if as_excerpt else condition(samples)
        return self.model.encode(conditioned, cancellation)

    def transcribe_segment(
        self,
        segment: Segment,
        guides: Guides | None,
        language: str | None,
        cancellation: Cancellation,
    ) -> Decoded:
        """Its text is empty if the segment is only noise."""
        # Now and then the model writes nothing for clear speech, but seldom in both of its forms.
        for as_excerpt in (segment.is_excerpt, not segment.is_excerpt):
            frames = self.encode(segment.samples, cancellation, as_excerpt)
            if not is_speech(segment, self.parakeet, frames, cancellation):
                break
            said = self.decoder.decode(frames, guides, language, cancellation, segment.is_cut_off)
            if said.text:
                return said
        return Decoded("", "", "")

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
