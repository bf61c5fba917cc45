from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from wyoming_eveflow.wake.decision import StageName, stage


@pytest.mark.parametrize("name", get_args(StageName))
@pytest.mark.parametrize("with_phonemes", [False, True])
@given(data=st.data())
def test_better_evidence_never_lowers_a_score(name, with_phonemes, data):
    fitted = stage(name, with_phonemes and name != "voice")
    signs = {sign: data.draw(st.floats(0, 10)) for sign in fitted.signs}
    for sign in signs:
        change = {"cost": -1, "likeness": 1, "above_room": 1}.get(sign.rpartition(".")[2], 0)
        assert fitted.score(signs | {sign: signs[sign] + change}) >= fitted.score(signs)
