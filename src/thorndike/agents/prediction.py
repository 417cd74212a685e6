"""Estimates of a given policy's state values (Sutton and Barto, chapters 5 to 7 and 12)."""

from dataclasses import dataclass

from thorndike.agents.agent import Setup
from thorndike.agents.backups import Estimator, OneStep
from thorndike.agents.lambda_methods import lambda_option, new_traced, traces_option
from thorndike.agents.n_step import n_option, new_n_step
from thorndike.agents.predictor import PredictionAgent
from thorndike.agents.returns import ReturnsAgent, sampling_option
from thorndike.agents.state_rates import one_action


@dataclass(frozen=True, kw_only=True)
class MonteCarloPrediction(ReturnsAgent, PredictionAgent):
    """Value a policy's states by the returns that followed them."""

    name = "monte-carlo-prediction"

    sampling: str = sampling_option()

    def build_estimator(self, setup: Setup) -> Estimator:
        is_weighted = self.behaviour is not None and self.sampling == "weighted"
        values = self.build_state_values(setup)
        return self.build_returns(values, one_action(setup.spaces), is_weighted)


@dataclass(frozen=True, kw_only=True)
class TD(PredictionAgent):
    """Value a policy's states by TD(0): move V(s) toward r + gamma V(s')."""

    name = "td"

    def build_estimator(self, setup: Setup) -> Estimator:
        return OneStep(self.build_state_values(setup), self.build_alpha(setup))


@dataclass(frozen=True, kw_only=True)
class NStepTD(PredictionAgent):
    """Value a policy's states by the next n rewards and the value after them."""

    name = "n-step-td"

    n: int = n_option()

    def build_estimator(self, setup: Setup) -> Estimator:
        values, alpha = self.build_state_values(setup), self.build_alpha(setup)
        return new_n_step(values, alpha, self.n, setup.spaces)


@dataclass(frozen=True, kw_only=True)
class TDLambda(PredictionAgent):
    """Value a policy's states by TD errors that also go to recent states."""

    name = "td-lambda"

    lambda_: float = lambda_option(0.8)
    traces: str = traces_option("accumulating")

    def build_estimator(self, setup: Setup) -> Estimator:
        values, alpha = self.build_state_values(setup), self.build_alpha(setup)
        return new_traced(values, alpha, self.lambda_, self.traces)
