"""Q-learning and Dyna-Q in the vocabulary of Georgia Tech's Machine Learning for Trading course."""

import numpy as np

from thorndike.agents.dyna import DynaQ
from thorndike.agents.q_learning import QLearning
from thorndike.agents.schedules import Decay
from thorndike.engine.settings import fraction, whole
from thorndike.experiments.stepper import Stepper


class QLearner:
    """`rar` is the chance of a random action, `radr` its decay, and `dyna` the planning steps."""

    def __init__(
        self,
        num_states: int = 100,
        num_actions: int = 4,
        alpha: float = 0.2,
        gamma: float = 0.9,
        rar: float = 0.5,
        radr: float = 0.99,
        dyna: int = 0,
        seed: int | None = None,
    ) -> None:
        epsilon = Decay(fraction("rar", rar), fraction("radr", radr))
        agent = QLearning(alpha=alpha, gamma=gamma, epsilon=epsilon)
        if whole()("dyna", dyna):
            agent = DynaQ(alpha=alpha, gamma=gamma, epsilon=epsilon, planning_steps=dyna)
        sizes = whole(1)("num_states", num_states), whole(1)("num_actions", num_actions)
        self._stepper = Stepper(agent, *sizes, seed=seed)
        self._step = self._stepper.step
        learner = self._stepper.learner
        self._rar = (learner.direct if dyna else learner).chooser.epsilon.value

    def querysetstate(self, s: int) -> int:
        """An action for state `s`. Changes neither Q nor rar."""
        return self._stepper.start(s)

    def query(self, s_prime: int, r: float) -> int:
        """Learn that the last action led to `s_prime` with reward `r`, decay rar, and act again."""
        return self._step(s_prime, r)  # type: ignore[return-value]

    @property
    def rar(self) -> float:
        return float(self._rar[0])

    @rar.setter
    def rar(self, value: float) -> None:
        self._rar[0] = fraction("rar", value)

    @property
    def q(self) -> np.ndarray:
        return self._stepper.q
