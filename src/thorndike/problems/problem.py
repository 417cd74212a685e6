"""What training needs to know about any problem."""

import copy
import hashlib
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from thorndike.engine.spaces import Spaces
from thorndike.mdp.criterion import Criterion
from thorndike.mdp.model import Model
from thorndike.mdp.scoring import Scorer


@dataclass(frozen=True, eq=False)
class Panel:
    """A rectangle of states, for drawing: `states[row, column]` is a state's number, or -1."""

    states: np.ndarray
    title: str = ""
    row_title: str = ""
    column_title: str = ""
    rows: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    marks: np.ndarray | None = None
    """On a map: a letter for each cell, as in ASCII grids."""
    arrows: tuple[tuple[int, int], ...] = ()
    """On a map: the (down, right) that each action moves."""
    action_words: tuple[str, ...] = ()
    """What to call the actions in a legend, where their own names are only numbers."""


class Problem(ABC):
    name: str
    time_limit: int | None = None
    stops_itself = False
    """Whether the time limit is the world's own, which a wrapper may then overrule."""
    costs = False
    measure_names: tuple[str, ...] = ()
    """What the running totals in the world's `measures` array are, such as regret."""
    why_unsolvable = ""
    """Why `model` is None and the remedy, where there is more to say than that it is unknown."""
    why_not_offered = ""
    """What limits the actions, for the author of a rule that takes another."""
    usual_agent = ""
    """The agent to use when none is named, as written in Python, if the general one is unfit."""

    @cached_property
    @abstractmethod
    def spaces(self) -> Spaces: ...

    @abstractmethod
    def fresh(self) -> tuple[Any, Spaces]:
        """A world and its spaces, for one run. A world that is not a part is stepped by Python."""

    @cached_property
    def model(self) -> Model | None:
        """The true model, if it is known."""
        return None

    @cached_property
    def panels(self) -> tuple[Panel, ...]:
        return ()

    @cached_property
    def has_actions(self) -> np.ndarray | None:
        return self.spaces.has_actions

    @property
    def can_end(self) -> bool | None:
        """Whether episodes can end other than by the time limit. None means unknown."""
        return None

    @cached_property
    def scorers(self) -> dict[Criterion, Scorer]:
        """Kept, so that runs on one problem share its optimum."""
        return {}

    def with_time_limit(self, steps: int) -> Self:
        limited = copy.copy(self)
        limited.time_limit, limited.stops_itself = steps, False
        return limited

    def for_trials(self) -> Problem:
        """Where a policy that was learned here plays new episodes."""
        return self

    def in_model(self, policy: np.ndarray) -> np.ndarray:
        """An action for each of the model's states, given one for each state that learners see."""
        return policy

    def twins(self) -> np.ndarray:
        """For each of the model's states, the first one that looks the same to a learner."""
        seen = self.in_model(np.arange(self.spaces.num_states))
        _, first, inverse = np.unique(seen, return_index=True, return_inverse=True)
        return np.asarray(first[inverse])

    @abstractmethod
    def fingerprint(self) -> str:
        """Tells this problem from others, so that a run is resumed only on its own."""

    def __repr__(self) -> str:
        return f"Problem({self.name})"


def digest(*pieces: Any) -> str:
    hasher = hashlib.blake2b(digest_size=16)
    for piece in pieces:
        is_array = isinstance(piece, np.ndarray)
        hasher.update(np.ascontiguousarray(piece).data if is_array else repr(piece).encode())
    return hasher.hexdigest()
