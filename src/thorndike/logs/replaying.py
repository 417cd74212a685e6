"""Q-learning on rows drawn from a log, again and again (Lin, 1992)."""

import numpy as np

from thorndike.agents.agent import Setup
from thorndike.agents.q_learning import QLearning, QRule
from thorndike.agents.schedules import ByVisits
from thorndike.engine.compile import kernel
from thorndike.engine.contracts import Step
from thorndike.engine.memory import frozen, zeros
from thorndike.engine.random import Random, seeded, stream_seed
from thorndike.engine.spaces import MaskedActions, Spaces
from thorndike.logs.fit import Fit
from thorndike.logs.methods import always, worst_value
from thorndike.mdp.bellman import STOP

_UPDATES_A_ROW = 20
_UPDATES_AT_ONCE = 10**6


def replayed_q_learning(fit: Fit, seed: int) -> np.ndarray:
    log, seen = fit.log, fit.counts > 0
    cells = log.pair_state, log.outcomes.action
    legal = zeros((len(log.states), len(log.actions)), np.bool_)
    legal[cells] = seen
    spaces = Spaces(log.states, log.actions, MaskedActions(frozen(legal)))
    rule = QLearning(gamma=fit.gamma, alpha=ByVisits(power=0.6)).build_rule(Setup(spaces, seed))
    shown = fit.gaps.stand_ins(np.random.default_rng(stream_seed(seed, "gaps")))
    following, terminated = log.next_state[shown], log.terminated[shown]
    is_lost = ~terminated & (log.by_state(seen) == 0)[following]
    reward = log.reward + fit.gamma * worst_value(fit) * is_lost
    columns = log.state, log.action, reward, following, terminated | is_lost
    rows, random = [column[fit.rows] for column in columns], seeded(seed, "replay")
    for _ in range(1 + _UPDATES_A_ROW * len(rows[0]) // _UPDATES_AT_ONCE):
        _replay(rule, random, *rows)
    pairs = fit.bellman.best_pairs(np.where(seen, rule.values.table()[cells], -np.inf))
    return always(fit, pairs[pairs != STOP])


@kernel
def _replay(
    rule: QRule,
    random: Random,
    state: np.ndarray,
    action: np.ndarray,
    reward: np.ndarray,
    next_state: np.ndarray,
    ends: np.ndarray,
) -> None:
    for _ in range(_UPDATES_AT_ONCE):
        row = random.below(len(state))
        step = Step(state[row], action[row], reward[row], next_state[row], ends[row], False, 1.0)
        rule.learn(step, random)
        rule.alpha.tick(step)  # type: ignore[attr-defined]
