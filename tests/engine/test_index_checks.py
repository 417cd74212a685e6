"""A user's bad index is an error inside the library's parts too."""

import numpy as np
import pytest
from support.own_parts import Slipping

import thorndike as td
from thorndike.engine.compile import kernel
from thorndike.engine.hints import checks_indices
from thorndike.engine.index_checks import distrusted
from thorndike.engine.parts import called
from thorndike.engine.spaces import every_action
from thorndike.experiments.stepper import Remote
from thorndike.values.table import Table


@pytest.mark.parametrize(
    ("by", "what"),
    [((10**9, 0, 0), "index"), ((-1, 0, 0), "index"), ((0, 4, 0), "action"), ((0, 0, 4), "action")],
)
def test_a_learner_that_slips_is_named(by, what):
    with pytest.raises(td.InputError, match=f"SlippingRule failed: {what} is out of bounds"):
        td.train("FrozenLake-v1", Slipping(by=by), steps=100)


def test_an_action_cannot_stray_into_the_next_features_weights():
    with pytest.raises(td.InputError, match="SlippingRule failed: action is out of bounds"):
        td.train("mountain-car", Slipping(by=(0, 3, 0)), steps=10)


def test_a_forged_state_is_not_followed_step_by_step():
    stepper = td.Stepper(td.QLearning(), 16, 4)
    stepper.start(0)
    stepper.step(1, 0.0)
    slots = stepper.interaction.states._replace(slots=distrusted(np.full(2, 16)))
    with pytest.raises(td.InputError, match="tampered with: index is out of bounds"):
        Remote(stepper.interaction._replace(states=slots), stepper.spaces).step(1, 0.0)


def test_it_is_named_step_by_step_too():
    stepper = td.Stepper(Slipping(by=(16, 0, 0)), 16, 4)
    stepper.start(0)
    with pytest.raises(td.InputError, match="SlippingRule failed: index is out of bounds"):
        stepper.step(1, 0.0)


@called
def _deeper(table):
    return checks_indices(), table.value(0, 0)


@kernel
def _is_checked(table):
    return _deeper(table)[0]


def test_the_same_types_are_checked_only_with_a_distrusted_array():
    plain, foreign = (Table(copy(np.zeros(2)), every_action(2)) for copy in (np.copy, distrusted))
    assert [_is_checked(table) for table in (plain, foreign, plain)] == [False, True, False]
