"""Learners of a softmax policy: REINFORCE (Williams, 1992) and the one-step actor-critic.

Late steps count as much as early ones. The gradient of the value at the start would weigh them by
the discount so far, and learn next to nothing in a long episode.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.agents.agent import Setup, step_size
from thorndike.agents.backups import OneStep, backup_of
from thorndike.agents.episode import Episode, longest_option, new_episode
from thorndike.agents.schedules import Schedule
from thorndike.agents.softmax_policy import PolicyAgent, SoftmaxPolicy
from thorndike.engine.contracts import Learner, State, Step
from thorndike.engine.memory import enlarged, zeros
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.engine.settings import flag, option, optional
from thorndike.engine.spaces import MaskedActions
from thorndike.values.choices import choices_from
from thorndike.values.contract import Values

_STEADY_ALPHA = 0.03
_REMEMBERED_ADVANTAGES = 1000
_FIRST_PULL, _PULL_HALVES_AT = 0.1, 100_000


@part
class ActorCriticRule(NamedTuple):
    """Sutton and Barto, section 13.5."""

    policy: SoftmaxPolicy
    critic: OneStep
    gamma: float

    @property
    def values(self) -> Values:
        return self.policy.preferences

    def act(self, state: State, random: Random) -> int:
        return self.policy.choose(state, random)

    def learn(self, step: Step, random: Random) -> None:
        values = self.critic.values
        backup = backup_of(step, 0, self.gamma, values.value(step.next_state, 0))
        error = backup.target() - values.value(step.state, 0)
        self.policy.reinforce(step.state, step.action, error)
        self.critic.update(backup)


@part
class Steadying(NamedTuple):
    """Whole returns can be large and wild. Unchecked, they make a policy certain before it is good.

    So an advantage is measured against recent ones, and a fading pull keeps every action alive.
    """

    is_on: bool
    updates: np.ndarray
    mean_square: np.ndarray

    def scaled(self, advantage: float) -> float:
        self.updates[0] += 1
        share = 1.0 / min(self.updates[0], _REMEMBERED_ADVANTAGES)
        self.mean_square[0] += share * (advantage * advantage - self.mean_square[0])
        return advantage / math.sqrt(self.mean_square[0]) if self.mean_square[0] else 0.0

    def pull(self) -> float:
        return float(_FIRST_PULL / (1.0 + self.updates[0] / _PULL_HALVES_AT))


@part
class ReinforceRule(NamedTuple):
    policy: SoftmaxPolicy
    critic: OneStep  # It also values what follows a time limit, so it learns without `baseline`.
    gamma: float
    baseline: bool
    steadying: Steadying
    episode: Episode
    offered: MaskedActions  # By time in the episode, as past vectors cannot be asked again.

    @property
    def values(self) -> Values:
        return self.policy.preferences

    def act(self, state: State, random: Random) -> int:
        return self.policy.choose(state, random)

    def learn(self, step: Step, random: Random) -> None:
        for action in range(self.offered.size()):
            self.offered.mask[self.episode.size(), action] = self.policy.softmax.chances[action] > 0
        next_value = self.critic.values.value(step.next_state, 0)
        if self.episode.record(backup_of(step, step.action, self.gamma, next_value)):
            self._learn_episode()

    def begin(self, state: State) -> None:
        """An episode that was abandoned counts as cut off."""
        self._learn_episode()

    def needs_service(self) -> bool:
        return len(self.offered.mask) < len(self.episode.entries)

    def service(self) -> ReinforceRule:
        mask = enlarged(self.offered.mask, len(self.episode.entries))
        return self._replace(offered=MaskedActions(mask))

    def _learn_episode(self) -> None:
        """Sutton and Barto, section 13.4. The baseline learns after each step, not after all.

        One that waited would let a long bad episode push the same way at every step, until the
        policy was certain and could learn no more.
        """
        policy, values = self.policy, self.critic.values
        for time in range(self.episode.close()):
            state, entry = self.episode.states.held(time), self.episode.entries[uint64(time)]
            now = policy.preferences.at(state)
            choices = choices_from(now.cells, now.first, self.offered, time)
            policy.softmax.probabilities(choices, policy.softmax.chances)
            advantage = entry["target"] - (values.value(state, 0) if self.baseline else 0.0)
            if self.steadying.is_on:
                advantage = self.steadying.scaled(advantage)
                policy.even_out(state, choices, self.steadying.pull())
            policy.reinforce(state, entry["action"], advantage)
            values.move_toward(state, 0, entry["target"], self.critic.alpha.at(state, 0))


@dataclass(frozen=True, kw_only=True)
class Reinforce(PolicyAgent):
    """After each episode, make each action likelier by how far its return beat the baseline."""

    name = "reinforce"

    alpha: float | Schedule | None = option(  # type: ignore[assignment]
        None,
        "The step size of the preferences. None: steps that suit rewards of any size.",
        optional(step_size),
    )
    baseline: bool = option(True, "Subtract the state's value from each return.", flag)
    longest: int = longest_option()

    def build(self, setup: Setup) -> Learner:
        episode = new_episode(setup.spaces, self.longest)
        offered = MaskedActions(zeros((len(episode.entries), setup.spaces.num_actions), bool))
        policy = self.build_policy(setup, self.alpha or _STEADY_ALPHA)
        critic = self.build_critic(setup)
        steadying = Steadying(self.alpha is None, np.zeros(1, np.int64), np.zeros(1))
        return ReinforceRule(policy, critic, self.gamma, self.baseline, steadying, episode, offered)


@dataclass(frozen=True, kw_only=True)
class ActorCritic(PolicyAgent):
    """After each step, make its action likelier by the error in the state's value."""

    name = "actor-critic"

    alpha: float | Schedule = option(0.1, "The step size of the preferences.", step_size)

    def build(self, setup: Setup) -> Learner:
        policy = self.build_policy(setup, self.alpha)
        return ActorCriticRule(policy, self.build_critic(setup), self.gamma)
