"""The streaming keyword model on onnxruntime: audio to frames, frames to piece probabilities."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import kaldi_native_fbank
import numpy as np
import numpy.typing as npt

from ..audio import Samples
from ..errors import ModelError
from ..models.keyword import KeywordFiles
from ..runtime import Runtime, Session
from .pieces import BLANK, Pieces, Tokens

Floats = npt.NDArray[np.float32]
EncoderState = Sequence[npt.NDArray[Any]]

MEL_BINS = 80
HOP = 160
WINDOW = 400
FRAME = 4 * HOP


def features(samples: Samples) -> Floats:
    """Kaldi's log mel energies for each whole 25 ms window, 10 ms apart."""
    options = kaldi_native_fbank.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = MEL_BINS
    options.mel_opts.high_freq = -400
    bank = kaldi_native_fbank.OnlineFbank(options)
    bank.accept_waveform(options.frame_opts.samp_freq, samples.tolist())
    rows = [bank.get_frame(index) for index in range(bank.num_frames_ready)]
    return np.array(rows, np.float32).reshape(-1, MEL_BINS)


class KeywordModel:
    """Holds no stream's state, so all streams share one."""

    def __init__(self, folder: Path) -> None:
        self.files = KeywordFiles.find(folder)
        self.pieces = Pieces(self.files)
        # The graphs are so small that a second thread costs more than it saves.
        runtime = Runtime(threads=1)
        self._encoder = runtime.open(self.files.encoder)
        self._decoder = runtime.open(self.files.decoder)
        self._joiner = runtime.open(self.files.joiner)
        self._inputs = [tensor.name for tensor in self._encoder.get_inputs()]
        try:
            self.chunk = (_setting(self._encoder, "T") - 1) * HOP + WINDOW
            self.hop = _setting(self._encoder, "decode_chunk_len") * HOP
            self._context_size = _setting(self._decoder, "context_size")
            self.start: EncoderState = [_zeros(state) for state in self._encoder.get_inputs()[1:]]
            # Some published exports load, and fail only when they first run.
            frames, _ = self.encode(np.zeros(self.chunk, np.float32), self.start)
            outputs = self.join(frames[:1], self.predict([()])).shape[1]
        except Exception as error:  # onnxruntime's errors share no base class
            raise ModelError(
                f"The keyword model in {folder} is broken, or isn't a streaming zipformer "
                f"(its '-mobile' exports are known to fail): {error}"
            ) from error
        if not 0 <= len(self.pieces.texts) - outputs <= 3:  # some lists end in #0, #1 and #2
            raise ModelError(
                f"{self.files.tokens} has {len(self.pieces.texts)} pieces, the model {outputs}"
            )

    def encode(self, samples: Samples, state: EncoderState) -> tuple[Floats, EncoderState]:
        """A chunk of audio to the 40 ms frames of its first `hop` samples."""
        inputs = dict(zip(self._inputs, (features(samples)[None], *state), strict=True))
        frames, *after = self._encoder.run(None, inputs)
        return frames[0], after

    def predict(self, histories: Sequence[Tokens]) -> Floats:
        """The decoder's output after each run of tokens. It sees only the last few."""
        padding = (-1,) * self._context_size + (BLANK,)
        contexts = [(padding + history)[-self._context_size :] for history in histories]
        predictions: Floats = self._decoder.run(None, {"y": np.array(contexts, np.int64)})[0]
        return predictions

    def join(self, frames: Floats, predictions: Floats) -> Floats:
        """Each piece's log-probability, row by row. Either side may be a single row."""
        logits: Floats = self._joiner.run(
            None, {"encoder_out": frames, "decoder_out": predictions}
        )[0]
        logits -= logits.max(axis=1, keepdims=True)
        logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
        return logits


def _setting(session: Session, key: str) -> int:
    return int(session.get_modelmeta().custom_metadata_map[key])


def _zeros(tensor: Any) -> npt.NDArray[Any]:
    # A symbolic size is the batch axis.
    shape = [size if isinstance(size, int) else 1 for size in tensor.shape]
    return np.zeros(shape, np.int64 if tensor.type == "tensor(int64)" else np.float32)
