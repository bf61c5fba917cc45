"""sherpa-onnx's own keyword spotter, behind our engine interface."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from ..audio import SAMPLE_RATE, Samples
from ..errors import EveflowError
from .advice import is_weak
from .direct.commonness import commonness
from .direct.download import KeywordFiles
from .direct.keyword_model import KeywordModel
from .direct.phrase_graph import Graph
from .direct.vocabulary import Pieces
from .engine import Finding, Target
from .phrase import Phrase

# Silence that brings out the last phrase of a stream.
FLUSH = SAMPLE_RATE
# The spotter gives no times that survive its own resets, so these are typical ones.
REPORTING_DELAY = int(0.35 * SAMPLE_RATE)
TYPICAL_DURATION = int(0.6 * SAMPLE_RATE)


def keywords_file(model_dir: Path, phrases: Iterable[Phrase]) -> str:
    """The phrases in sherpa-onnx's format, with a line for each way to say them."""
    pieces = Pieces(KeywordFiles.find(model_dir))
    lines = []
    for phrase in phrases:
        try:
            lines += _lines(pieces, phrase, "_".join(phrase.name.split()))
        except EveflowError as error:
            raise EveflowError(f"Can't use {phrase.text!r}: {error}", error.code) from error
    return "".join(f"{line}\n" for line in lines)


def _threshold(phrase: Phrase) -> float:
    """The mean probability that pieces must reach: sherpa's own 0.25 at the default sensitivity."""
    return float(np.interp(phrase.sensitivity, (0, 0.5, 1), (0.6, 0.25, 0.05)))


def _lines(pieces: Pieces, phrase: Phrase, label: str) -> list[str]:
    boost = 4 ** (phrase.sensitivity - 0.5)
    return [
        f"{' '.join(pieces.texts[token] for token in tokens)} "
        f":{boost:.2f} #{_threshold(phrase):.2f} @{label}"
        for tokens in pieces.encode_all(phrase.spoken())
    ]


class SherpaEngine:
    name = "sherpa"

    def __init__(self, model_dir: Path) -> None:
        import sherpa_onnx

        # sherpa-onnx ends the process on a model or a piece that it dislikes, so we try them first.
        self._model = KeywordModel(model_dir)
        self.pieces = self._model.pieces
        files = self._model.files
        with tempfile.TemporaryDirectory() as folder:
            tokens, keywords = Path(folder, "tokens.txt"), Path(folder, "keywords.txt")
            listing = (f"{piece} {index}\n" for index, piece in enumerate(self.pieces.texts))
            tokens.write_text("".join(listing), encoding="utf-8")
            # What is in this file could never be removed, so each stream brings its own lines.
            keywords.touch()
            self.spotter = sherpa_onnx.KeywordSpotter(
                tokens=str(tokens),
                encoder=str(files.encoder),
                decoder=str(files.decoder),
                joiner=str(files.joiner),
                keywords_file=str(keywords),
                num_threads=1,
            )

    def prepare(self, phrase: Phrase) -> Target:
        forms = phrase.spoken()
        self.pieces.encode_all(forms)  # refuses what the model can't write
        weak = is_weak(forms, commonness(self._model, Graph.of(forms, self.pieces)))
        return Target(phrase, weak)

    def open(self, position: int) -> "SherpaListener":
        return SherpaListener(self, position)


class SherpaListener:
    idle_steps = 1

    def __init__(self, engine: SherpaEngine, position: int) -> None:
        self._engine = engine
        self._position = position
        self._targets: Sequence[Target] = ()

    def listen_for(self, targets: Sequence[Target]) -> None:
        if targets == self._targets:
            return
        self._targets = targets
        lines = [
            line
            for index, target in enumerate(targets)
            for line in _lines(self._engine.pieces, target.phrase, str(index))
        ]
        self._stream = self._engine.spotter.create_stream("/".join(lines))

    def step(self, samples: Samples) -> list[Finding]:
        self._position += len(samples)
        return self._decode(samples)

    def finish(self) -> list[Finding]:
        return self._decode(np.zeros(FLUSH, np.float32))

    def _decode(self, samples: Samples) -> list[Finding]:
        spotter = self._engine.spotter
        self._stream.accept_waveform(SAMPLE_RATE, samples)
        findings: list[Finding] = []
        while spotter.is_ready(self._stream):
            spotter.decode_stream(self._stream)
            if label := spotter.get_result(self._stream):
                spotter.reset_stream(self._stream)
                target = self._targets[int(label)]
                end = max(0, self._position - REPORTING_DELAY)
                start = max(0, end - TYPICAL_DURATION)
                # It has no score to give, except that the threshold was reached.
                findings.append(target.event(target.threshold, start, end, self._position))
        return findings
