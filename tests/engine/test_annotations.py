"""Users' annotations may name what only a type checker imports."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import pytest

import thorndike as td
from thorndike.engine.settings import OUR_SETTINGS

if TYPE_CHECKING:
    from thorndike.engine.contracts import Step
    from thorndike.engine.random import Random
    from thorndike.values.contract import Values


def annotated_agent():
    @td.inline
    def doubled(step: Step) -> float:
        return 2 * step.reward

    @td.part
    class Rule(NamedTuple):
        values: Values
        alpha: float

        def act(self, state: int, random: Random) -> int:
            return 0

        def learn(self, step: Step, random: Random) -> None:
            self.values.move_toward(step.state, step.action, doubled(step), self.alpha)

    @dataclass(frozen=True, kw_only=True)
    class Doubling(td.ValueAgent):
        def build(self, setup):
            return Rule(self.build_values(setup), 1)

    return Doubling()


def test_they_are_never_evaluated():
    stepper = td.Stepper(annotated_agent(), 2, 1)
    stepper.start(0)
    stepper.step(1, 1.5)
    assert stepper.q[0, 0] == 3 and type(stepper.learner.alpha) is float


def test_one_that_cloudpickle_cannot_evaluate_is_named():
    with pytest.raises(td.InputError, match=r"Doubling on cliff cannot be sent.*is not defined"):
        td.compare("cliff", annotated_agent(), steps=10, executor=Executor())


def test_no_base_of_users_settings_has_a_forward_reference():
    """It would hold its class's namespace, which Python 3.15 cannot unpickle."""
    assert td.QLearning in OUR_SETTINGS.values()
    for cls in OUR_SETTINGS.values():
        assert "ForwardRef" not in str([field.type for field in cls.__dataclass_fields__.values()])
