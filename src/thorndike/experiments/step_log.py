"""Every step of a run, written to a CSV file as it is taken."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from thorndike.agents.exploration import Chooser
from thorndike.engine.contracts import Learner, State, StateSlots, Step
from thorndike.engine.parts import Part, part
from thorndike.engine.random import Random
from thorndike.engine.spaces import Box, Spaces
from thorndike.engine.tree import rebuilt
from thorndike.experiments.interaction import Interaction
from thorndike.values.choices import Choices

BUFFERED_STEPS = 2**14
_ROW = np.dtype(
    [
        ("episode", "i8"),
        ("action", "i8"),
        ("reward", "f8"),
        ("terminated", "?"),
        ("probability", "f8"),
    ]
)


@part
class NotingChooser(NamedTuple):
    inner: Chooser
    noted: np.ndarray  # The chance of each action, at the latest choice.
    chances: np.ndarray  # The inner one's own, which a softmax policy learns from.

    def choose(self, choices: Choices, random: Random) -> int:
        self.inner.probabilities(choices, self.noted)
        return self.inner.choose(choices, random)

    def probabilities(self, choices: Choices, out: np.ndarray) -> None:
        self.inner.probabilities(choices, out)


@part
class NotingLearner(NamedTuple):
    inner: Learner
    chances: np.ndarray
    states: StateSlots
    rows: np.ndarray
    counts: np.ndarray  # Buffered rows, and episodes begun.

    @property
    def values(self) -> Any:
        return self.inner.values

    def begin(self, state: State) -> None:
        self.counts[1] += 1
        self.chances[:] = np.nan

    def act(self, state: State, random: Random) -> int:
        return self.inner.act(state, random)

    def learn(self, step: Step, random: Random) -> int | None:
        row = self.rows[self.counts[0]]
        row["episode"], row["action"], row["reward"] = self.counts[1], step.action, step.reward
        row["terminated"], row["probability"] = step.terminated, self.chances[step.action]
        self.states.hold(2 * self.counts[0], step.state)
        self.states.hold(2 * self.counts[0] + 1, step.next_state)
        self.counts[0] += 1
        self.chances[:] = np.nan
        return self.inner.learn(step, random)


def noting(interaction: Interaction, spaces: Spaces) -> Interaction:
    chances = np.full(spaces.num_actions, np.nan)

    def wrap(_: str, piece: Any) -> Any:
        is_chooser = (
            isinstance(piece, Part) and hasattr(piece, "choose") and hasattr(piece, "probabilities")
        )
        return (
            NotingChooser(piece, chances, getattr(piece, "chances", chances))
            if is_chooser
            else piece
        )

    buffers = (
        spaces.slots(2 * BUFFERED_STEPS),
        np.zeros(BUFFERED_STEPS, _ROW),
        np.zeros(2, np.int64),
    )
    learner = NotingLearner(rebuilt(interaction.agent.learner, wrap), chances, *buffers)
    return interaction._replace(agent=interaction.agent._replace(learner=learner))


def without_notes(interaction: Interaction) -> Interaction:
    return rebuilt(
        interaction, lambda _, p: p.inner if isinstance(p, NotingChooser | NotingLearner) else p
    )


def drain_steps(
    interaction: Interaction, spaces: Spaces, costs: bool, write: Callable[[dict[str, Any]], None]
) -> None:
    learner: Any = interaction.agent.learner
    rows, states = learner.rows[: learner.counts[0]], learner.states.slots[: 2 * learner.counts[0]]
    learner.counts[0] = 0

    def named(column: str, held: np.ndarray) -> dict[str, Any]:
        if isinstance(spaces.states, Box):
            return {f"{column}_{number}": values for number, values in enumerate(held.T)}
        return {column: [spaces.states[state] for state in held.tolist()]}

    actions = [spaces.actions[action] for action in rows["action"].tolist()]
    write(
        {
            "episode": rows["episode"],
            **named("state", states[::2]),
            "action": actions,
            **({"cost": 0.0 - rows["reward"]} if costs else {"reward": rows["reward"]}),
        }
        | {
            **named("next_state", states[1::2]),
            "terminated": rows["terminated"],
            "probability": rows["probability"],
        }
    )
