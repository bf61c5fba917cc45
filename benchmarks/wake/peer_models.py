"""The trained engines that Home Assistant ships, with their own "alexa" models."""

import numpy as np
from pymicro_wakeword import MicroWakeWord, MicroWakeWordFeatures
from pymicro_wakeword import Model as MicroModel
from pyopen_wakeword import Model as OpenModel
from pyopen_wakeword import OpenWakeWord, OpenWakeWordFeatures

from wyoming_eveflow.audio import SAMPLE_RATE

PHRASE = "alexa"
_BLOCK = 1280
_LEAST_PROBABILITY = 0.02
# Their servers ignore the phrase for about this long after a detection.
_REFRACTORY = 2 * SAMPLE_RATE


class _Peer:
    """Fed as one stream, as in use, where neither model is ever fresh."""

    def listen(self, samples, phrases):
        pcm = (np.clip(samples, -1, 1) * 32767).astype("<i2")
        pcm = np.pad(pcm, (0, -len(pcm) % _BLOCK))
        bursts = []
        for at in range(_BLOCK, len(pcm) + 1, _BLOCK):
            probability = max(self._probabilities(pcm[at - _BLOCK : at].tobytes()), default=0)
            if probability > _LEAST_PROBABILITY:
                if not bursts or at - bursts[-1][-1][1] > _REFRACTORY:
                    bursts.append([])
                bursts[-1].append((probability - self.threshold, at))
        return [
            (PHRASE, max(burst)[0], next((at for margin, at in burst if margin > 0), burst[0][1]))
            for burst in bursts
        ]


class Open(_Peer):
    threshold = 0.5

    def __init__(self):
        self._features = OpenWakeWordFeatures.from_builtin()
        self._model = OpenWakeWord.from_builtin(OpenModel.ALEXA)

    def _probabilities(self, pcm):
        for embedding in self._features.process_streaming(pcm):
            yield from self._model.process_streaming(embedding)


class Micro(_Peer):
    def __init__(self):
        self._features = MicroWakeWordFeatures()
        self._model = MicroWakeWord.from_builtin(MicroModel.ALEXA)
        self.threshold = self._model.probability_cutoff

    def _probabilities(self, pcm):
        return map(self._model.process_streaming_prob, self._features.process_streaming(pcm))
