"""The beam search over Parakeet's output. A guide says which texts it may write."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from heapq import heappop, heappush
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
        self._turns = count()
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
        options = [
            (rank, place, token)
            for place, state in enumerate(states)
            for rank, token in self._ranked_pieces(beam[place], state)
        ]
        steps: list[tuple[float, int, State, int, int]] = []
        reached: set[State] = set()
        self._states, worst = {}, np.inf
        # A step's price is known only once it is taken, so dear ones wait for their turn.
        for rank, place, token in [*sorted(options), (np.inf, -1, -1)]:
            while steps and steps[0][0] <= min(rank, worst) and len(reached) < self._beam.width:
                own_rank, _, state, source, piece = heappop(steps)
                if state not in reached:
                    reached.add(state)
                    self._states[beam[source].extended(piece)] = state
                    worst = min(worst, own_rank + self._beam.depth)
            if place < 0 or rank > worst or len(reached) == self._beam.width:
                break
            for state, price in self._guide.steps(states[place], beam[place], token):
                heappush(steps, (rank + price, next(self._turns), state, place, token))
        return list(self._states)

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
