"""The beam search over Parakeet's output. A guide says which texts it may write."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from heapq import heapify, heappop, heappush
from itertools import count
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np

from .lattice import Hypothesis, Window
from .transducer import Floats
from .vocabulary import Tokens

State = TypeVar("State", bound=Hashable)


class Guide(Protocol[State]):
    """Hypotheses in equal states are merged."""

    @property
    def start(self) -> State: ...

    def pieces(self, state: State, hypothesis: Hypothesis) -> tuple[Tokens, Floats]:
        """Those that may come next, each with the bonus earned by then.

        A bonus only orders the beam. It is no part of a result's cost, so a text that is
        abandoned, or that the audio ends in, has earned nothing.
        """

    def steps(
        self, state: State, hypothesis: Hypothesis, token: int
    ) -> Iterable[tuple[State, float]]:
        """Where one of those pieces leads, if anywhere, and what that adds to the price."""

    def price(self, state: State) -> float:
        """What the guide adds to the cost of the text so far."""

    def ending_price(self, state: State) -> float | None:
        """What it adds on top of that to end here, or None if the text isn't whole."""


@dataclass(frozen=True)
class Beam:
    """How wide a search looks. Costs are in nats."""

    width: int
    #: A hypothesis this far behind the best of the beam is dropped.
    depth: float
    #: Results this far behind the best are kept too.
    runners_up: float = 0.0
    #: Above 1, it softens the model's scores.
    temperature: float = 1.0
    #: How many of a hypothesis's likeliest pieces are offered to the guide.
    pieces: int = 48
    #: The width at the first piece. It halves with each piece, down to `width`.
    first_width: int = 0


class Result(NamedTuple, Generic[State]):
    """A whole text."""

    #: Minus the log-probability, plus the guide's price.
    cost: float
    state: State
    #: Where the first and the last piece are emitted.
    first_frame: int
    last_frame: int


class GuidedSearch(Generic[State]):
    """For a `Lattice` to run. It finds the guide's likeliest texts that cost less than `limit`."""

    def __init__(self, window: Window, guide: Guide[State], beam: Beam, limit: float) -> None:
        self.window = window
        self.temperature = beam.temperature
        self._guide = guide
        self._beam = beam
        self._limit = limit
        self._states: dict[Hypothesis, State] = {}
        self._opening_width = beam.first_width
        self._results: list[Result[State]] = []

    @property
    def results(self) -> list[Result[State]]:
        """Likeliest first."""
        kept = (result for result in self._results if result.cost <= self._limit)
        return sorted(kept, key=lambda result: result.cost)

    @property
    def best(self) -> Result[State] | None:
        return next(iter(self.results), None)

    def advance(self, beam: list[Hypothesis]) -> list[Hypothesis]:
        states = [self._states.get(hypothesis, self._guide.start) for hypothesis in beam]
        for hypothesis, state in zip(beam, states, strict=True):
            self._note_if_whole(hypothesis, state)
        width = max(self._beam.width, self._opening_width)
        self._opening_width //= 2
        kept: dict[State, Hypothesis] = {}
        for state, source, token in self._steps_in_order(beam, states):
            if state not in kept:
                kept[state] = source.extended(token)
                if len(kept) == width:
                    break
        self._states = {hypothesis: state for state, hypothesis in kept.items()}
        return list(self._states)

    def _steps_in_order(
        self, beam: list[Hypothesis], states: list[State]
    ) -> Iterator[tuple[State, Hypothesis, int]]:
        """Best first, down to the beam's depth. The guide is asked only as far as is needed."""
        turns = count()
        # A piece stands for its steps until they are known, which can only make it dearer.
        queue: list[tuple[float, int, int, int, State | None]] = [
            (rank, next(turns), place, token, None)
            for place, state in enumerate(states)
            for rank, token in self._ranked_pieces(beam[place], state)
        ]
        heapify(queue)
        worst = np.inf
        while queue and queue[0][0] <= worst:
            rank, _, place, token, reached = heappop(queue)
            if reached is None:
                for state, price in self._guide.steps(states[place], beam[place], token):
                    heappush(queue, (rank + price, next(turns), place, token, state))
            else:
                worst = min(worst, rank + self._beam.depth)
                yield reached, beam[place], token

    def _note_if_whole(self, hypothesis: Hypothesis, state: State) -> None:
        if (price := self._guide.ending_price(state)) is not None:
            cost = hypothesis.cost_of_ending() + self._guide.price(state) + price
            if cost < self._limit:
                frames = hypothesis.first_frame, hypothesis.last_frame
                self._results.append(Result(cost, state, *frames))
                self._limit = min(self._limit, cost + self._beam.runners_up)

    def _ranked_pieces(self, hypothesis: Hypothesis, state: State) -> Iterable[tuple[float, int]]:
        pieces, bonuses = self._guide.pieces(state, hypothesis)
        if not len(pieces):
            return ()
        costs = hypothesis.costs(pieces) + self._guide.price(state)
        ranks, affordable = costs - bonuses, np.flatnonzero(costs < self._limit)
        if len(affordable) > (most := self._beam.pieces):
            affordable = affordable[np.argpartition(ranks[affordable], most)[:most]]
        return zip(ranks[affordable].tolist(), pieces[affordable].tolist(), strict=True)
