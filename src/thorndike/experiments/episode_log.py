"""The bookkeeping of a run: episodes, visits to states, and whether any reward came."""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.contracts import State, Step
from thorndike.engine.memory import zeros
from thorndike.engine.parts import part
from thorndike.engine.spaces import Box, Spaces

EPISODE = np.dtype([("total", "f8"), ("length", "u4"), ("terminated", "?")])
_BUFFERED_EPISODES = 2**14
_TALLY = np.dtype([("buffered", "i8"), ("wanted", "i8"), ("rewards", "i8")])


@part
class StateVisits(NamedTuple):
    counts: np.ndarray

    def add(self, state: int) -> None:
        self.counts[uint64(state)] += 1


@part
class NoVisits(NamedTuple):
    counts: np.ndarray

    def add(self, state: State) -> None:
        pass


@part
class EpisodeLog(NamedTuple):
    """Buffers the episodes of one chunk, and ends it when `wanted` have finished."""

    episodes: np.ndarray
    visits: StateVisits | NoVisits
    tally: np.ndarray

    def record_step(self, step: Step) -> None:
        self.visits.add(step.state)
        self.tally[0]["rewards"] += step.reward != 0.0

    def record_episode(self, total: float, length: int, terminated: bool) -> bool:
        tally = self.tally[0]
        episode = self.episodes[uint64(tally["buffered"])]
        episode["total"], episode["terminated"] = total, terminated
        episode["length"] = min(length, 2**32 - 1)
        tally["buffered"] += 1
        return bool(tally["buffered"] >= tally["wanted"])

    def drain(self) -> np.ndarray:
        """The buffered episodes, valid until the next chunk."""
        buffered, self.tally["buffered"] = self.tally[0]["buffered"], 0
        return self.episodes[:buffered]

    def expect(self, episodes: int) -> int:
        """End the next chunk after this many episodes, or as many as fit, which is returned."""
        self.tally["wanted"] = wanted = min(episodes, len(self.episodes))
        return wanted


@part
class NoLog(NamedTuple):
    def record_step(self, step: Step) -> None:
        pass

    def record_episode(self, total: float, length: int, terminated: bool) -> bool:
        return False


def new_episode_log(spaces: Spaces) -> EpisodeLog:
    finite = not isinstance(spaces.states, Box)
    counts = zeros((spaces.num_states if finite else 0,), np.int64)
    visits = StateVisits(counts) if finite else NoVisits(counts)
    return EpisodeLog(np.zeros(_BUFFERED_EPISODES, EPISODE), visits, np.zeros(1, _TALLY))
