"""The streaming keyword model on onnxruntime: energies to frames, frames to piece probabilities."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import numpy.typing as npt

from ...errors import ModelError
from ...runtime import Runtime, Session
from .download import KeywordFiles
from .features import HOP, MEL_BINS, Floats, logarithm
from .vocabulary import BLANK, WORD_START, Pieces

EncoderState = Sequence[npt.NDArray[Any]]
#: The last few tokens, which are all that the decoder sees, as the digits of one number.
Context = TypeVar("Context", int, npt.NDArray[np.int64])

ROWS_PER_FRAME = 4
FRAME = ROWS_PER_FRAME * HOP
# About 2 MB of the decoder's answers.
_REMEMBERED_CONTEXTS = 1500


class KeywordModel:
    """The model's three graphs. It holds no stream's state, so all streams share one."""

    first_context = BLANK + 1

    def __init__(self, folder: Path) -> None:
        self.files = KeywordFiles.find(folder)
        self.pieces = Pieces(self.files)
        # The graphs are so small that a second thread costs more than it saves.
        runtime = Runtime(threads=1)
        self._encoder = runtime.open(self.files.encoder)
        self._decoder = runtime.open(self.files.decoder)
        self._joiner = runtime.open(self.files.joiner)
        self._inputs = [tensor.name for tensor in self._encoder.get_inputs()]
        self._base = len(self.pieces.texts) + 1
        self._prediction = lru_cache(_REMEMBERED_CONTEXTS)(self._run_decoder)
        try:
            #: Rows of energies: the encoder takes `chunk` of them, and moves on by `hop`.
            self.chunk = _setting(self._encoder, "T")
            self.hop = _setting(self._encoder, "decode_chunk_len")
            self._context_size = _setting(self._decoder, "context_size")
            self.start: EncoderState = [_zeros(state) for state in self._encoder.get_inputs()[1:]]
            # Some published exports load, and fail only when they first run.
            frames, _ = self.encode(np.zeros((self.chunk, MEL_BINS), np.float32), self.start)
            self.no_sound = np.zeros_like(frames[0])
            outputs = self.join(frames[0], [self.first_context]).shape[1]
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(
                f"The keyword model in {folder} is broken, or isn't a streaming zipformer "
                f"(its '-mobile' exports are known to fail): {error}"
            ) from error
        if not 0 <= len(self.pieces.texts) - outputs <= 3:  # some lists end in #0, #1 and #2
            raise ModelError(
                f"{self.files.tokens} has {len(self.pieces.texts)} pieces, the model {outputs}"
            )
        self.starts_word = np.array(
            [text.startswith(WORD_START) for text in self.pieces.texts[:outputs]], np.float32
        )

    def encode(self, energies: Floats, state: EncoderState) -> tuple[Floats, EncoderState]:
        """A chunk of energies to the 40 ms frames of its first `hop` rows."""
        inputs = dict(zip(self._inputs, (logarithm(energies)[None], *state), strict=True))
        frames, *after = self._encoder.run(None, inputs)
        return frames[0], after

    def context_after(self, context: Context, token: Any) -> Context:
        after: Context = (context * self._base + token + 1) % self._base**self._context_size
        return after

    def join(self, frame: Floats, contexts: Sequence[int]) -> Floats:
        """Each piece's log-probability at one frame, with a row for each context."""
        predictions = np.concatenate([self._prediction(context) for context in contexts])
        logits: Floats = self._joiner.run(
            None, {"encoder_out": frame[None], "decoder_out": predictions}
        )[0]
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return logits

    def _run_decoder(self, context: int) -> Floats:
        places = reversed(range(self._context_size))
        tokens = [context // self._base**place % self._base - 1 for place in places]
        prediction: Floats = self._decoder.run(None, {"y": np.array([tokens], np.int64)})[0]
        return prediction.copy()  # not a view of onnxruntime's arena


def _setting(session: Session, key: str) -> int:
    return int(session.get_modelmeta().custom_metadata_map[key])


def _zeros(tensor: Any) -> npt.NDArray[Any]:
    # A symbolic size is the batch axis.
    shape = [size if isinstance(size, int) else 1 for size in tensor.shape]
    return np.zeros(shape, np.int64 if tensor.type == "tensor(int64)" else np.float32)
