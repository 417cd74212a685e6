"""Cheap runs, four in step on one core, which hides each one's waits on memory and arithmetic.

All four learn, and then all four choose, so that none waits for the value that it has just stored.
"""

from typing import Any, NamedTuple

from thorndike.agents.actor import Actor
from thorndike.engine.contracts import Learner, State, Step
from thorndike.engine.hints import seldom
from thorndike.engine.parts import inline, part
from thorndike.engine.random import Random
from thorndike.experiments.interaction import RUNNING, Cursor, Interaction
from thorndike.sweeps.kernels import member_at

LANES = 4
_LATER = -(2**31)


@part
class ChoosingLater(NamedTuple):
    learner: Learner

    def act(self, state: State, random: Random) -> int:
        return self.learner.act(state, random)

    def learn(self, step: Step, random: Random) -> int:
        return self._or_later(self.learner.learn(step, random))

    def _or_later(self, chosen: int | None) -> int:
        if chosen is None:
            return _LATER
        return chosen


@inline
def choosing_later(run: Interaction) -> Any:
    return run.with_agent(Actor(ChoosingLater(run.agent.learner), run.agent.random))  # type: ignore[arg-type]


@inline
def _ready(lane: Interaction, cursor: Cursor, goes_on: bool) -> Cursor:
    """With its action chosen, in a new episode if need be. One branch decides both."""
    state, action, age, total, status = cursor
    if action == _LATER:
        action = lane.agent.learner.act(state, lane.agent.random)
        return lane.acting(state, action, age, total, RUNNING)
    seldom()
    if age == 0 and status == RUNNING and goes_on:
        return lane.open_episode(cursor, lane.world.reset(lane.random))
    return cursor


def advance_lanes(
    address: int, kind: Any, stride: int, count: int, most: int, steps: int, episodes: int
) -> None:
    """The runs must be a multiple of `LANES` in number, need no services and count no episodes.

    A fault in one lane marks all four.
    """
    for run in range(0, count, LANES):
        a = choosing_later(member_at(address, kind, run * stride).interaction)
        b = choosing_later(member_at(address, kind, (run + 1) * stride).interaction)
        c = choosing_later(member_at(address, kind, (run + 2) * stride).interaction)
        d = choosing_later(member_at(address, kind, (run + 3) * stride).interaction)
        for log in a.log, b.log, c.log, d.log:  # After the loads, so that lanes share constants.
            log.tally[0]["wanted"] = episodes
        if a.position[0]["status"] != RUNNING:
            continue
        at_a, at_b, at_c, at_d = a.resume(), b.resume(), c.resume(), d.resume()
        left = wanted = min(most, steps - a.position[0]["steps"])
        while True:
            at_a, at_b = _ready(a, at_a, left > 0), _ready(b, at_b, left > 0)
            at_c, at_d = _ready(c, at_c, left > 0), _ready(d, at_d, left > 0)
            status = at_a[4] | at_b[4] | at_c[4] | at_d[4]
            if status != RUNNING or left <= 0:
                break
            at_a, at_b, at_c, at_d = a.move(at_a), b.move(at_b), c.move(at_c), d.move(at_d)
            left -= 1
        for lane, at in (a, at_a), (b, at_b), (c, at_c), (d, at_d):
            lane.suspend((at[0], at[1], at[2], at[3], status), wanted - left)
