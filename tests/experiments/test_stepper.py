import copy
import pickle

import pytest

import thorndike as td


@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_goes_on_by_itself(twin_of):
    stepper = td.Stepper(td.QLearning(alpha=0.5), 2, 2, seed=0)
    action = stepper.start(0)
    twin = twin_of(stepper)
    twin.step(1, 1.0, terminated=True)
    assert twin.q[0, action] == 0.5 and not stepper.q.any()


def test_a_derived_table_refuses_a_write_that_would_be_lost():
    with pytest.raises(ValueError, match="read-only"):
        td.Stepper(td.DoubleQ(), 5, 2).q[0, 0] = 1
