"""When a run stops."""

from dataclasses import dataclass

import numpy as np

from thorndike.engine.settings import Settings, number, option, optional, whole
from thorndike.errors import InputError
from thorndike.problems.problem import Problem

DEFAULT_STEPS = 10**6
DEFAULT_STEPS_FOR_TOLERANCE = 10**8
ENDLESS = 2**62


@dataclass(frozen=True)
class Budget(Settings):
    """The first limit that is reached stops the run. Counts include the work of a resumed run."""

    is_internal = True

    steps: int | None = option(None, "Stop after this many steps.", optional(whole(1)))
    episodes: int | None = option(None, "Stop after this many episodes.", optional(whole(1)))
    tolerance: float | None = option(
        None, "Stop when no value changes by this much.", optional(number(0, above=True))
    )

    @property
    def most_steps(self) -> int:
        if self.steps or self.episodes:
            return self.steps or ENDLESS
        return DEFAULT_STEPS_FOR_TOLERANCE if self.tolerance else DEFAULT_STEPS

    @property
    def most_episodes(self) -> int:
        return self.episodes or ENDLESS

    def require_an_end(self, problem: Problem) -> None:
        if self.most_steps == ENDLESS and problem.can_end is False and not problem.time_limit:
            raise InputError(f"Episodes of {problem.name} never end. Give steps, or a time limit.")

    def share_used(self, steps: int, episodes: int) -> float:
        return max(steps / self.most_steps, episodes / self.most_episodes)


class Settling:
    """Watches whether values have stopped changing, over windows long enough to revisit them."""

    def __init__(self, table: np.ndarray, rewards: int) -> None:
        self.window = max(10_000, 20 * table.size)
        self.table, self.rewards, self.has_moved = table.copy(), rewards, False

    def has_settled(self, table: np.ndarray, rewards: int, tolerance: float) -> bool:
        """Call at the end of each window. One without rewards shows nothing, so it never counts."""
        change, was_rewarded = np.abs(table - self.table).max(), rewards > self.rewards
        self.table, self.rewards = table.copy(), rewards
        had_moved, self.has_moved = self.has_moved, self.has_moved or bool(change >= tolerance)
        return bool(had_moved and was_rewarded and change < tolerance)
