"""Each predictor's update, worked out by hand, and the ways to give a policy."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support.by_hand import Lesson

import thorndike as td
from thorndike.agents.catalog import parse
from thorndike.problems.hidden import HiddenProblem

HALVES = {"alpha": 0.5, "gamma": 0.5}
ALWAYS_0 = {"policy": dict.fromkeys(range(3), 0), "behaviour": "random"}
MOSTLY_0 = {"policy": lambda _: {0: 0.75, 1: 0.25}, "behaviour": "random"}


def taught(agent, *steps):
    lesson = Lesson(agent)
    lesson.learner.estimator.values.cells[:] = [1, 6, 8]
    return lesson.episode(*steps).table[:, 0].tolist()


@pytest.mark.parametrize(
    ("options", "action", "ratio"), [({}, 1, 1), (ALWAYS_0, 0, 2), (ALWAYS_0, 1, 0)]
)
def test_td(options, action, ratio):
    assert taught(td.TD(**HALVES, **options), (0, action, 2, 1)) == [1 + 0.5 * ratio * 4, 6, 8]


def test_n_step_td():
    steps = (0, 0, 2, 1), (1, 1, 4, 2)
    assert taught(td.NStepTD(n=2, **HALVES), *steps) == [(1 + 2 + 4 / 2 + 8 / 4) / 2, 6, 8]
    later = 0.5 * (4 + 8 / 2) + (1 - 0.5) * 6
    target = 1.5 * (2 + later / 2) + (1 - 1.5) * 1
    assert taught(td.NStepTD(n=2, **HALVES, **MOSTLY_0), *steps) == [(1 + target) / 2, 6, 8]


@pytest.mark.parametrize(("options", "first", "second"), [({}, 1, 1), (MOSTLY_0, 1.5, 0.5)])
def test_td_lambda(options, first, second):
    """The errors are 4 and 2."""
    values = taught(td.TDLambda(lambda_=0.5, **HALVES, **options), (0, 0, 2, 1), (1, 1, 4, 2))
    assert values == [1 + 0.5 * first * (4 + second * 2 / 4), 6 + 0.5 * second * 2, 8]


@pytest.mark.parametrize(
    ("options", "value"),
    [
        ({}, (4 + 10) / 2),
        ({"visits": "every"}, (4 + 3 + 10) / 3),
        (MOSTLY_0, (2.25 * 4 + 0.5 * 10) / 2.75),
        (MOSTLY_0 | {"sampling": "ordinary"}, (2.25 * 4 + 0.5 * 10) / 2),
    ],
)
def test_monte_carlo(options, value):
    lesson = Lesson(td.MonteCarloPrediction(gamma=1, **options))
    lesson.episode((0, 0, 1, 0), (0, 0, 3, 1, True)).episode((0, 1, 10, 1, True))
    assert lesson.table[0, 0] == approx(value)


def test_weights_do_not_overflow_in_a_long_episode():
    lesson = Lesson(td.MonteCarloPrediction(gamma=1, longest=2000, **ALWAYS_0))
    lesson.episode(*[(0, 0, 0, 0)] * 1100, (0, 0, 3, 1, True))
    assert lesson.table[0, 0] == 3


@pytest.mark.parametrize(("lambda_", "first"), [(0, 0.75), (1, 0)])
def test_lstd_on_you_are_the_predictor(lambda_, first):
    """Sutton and Barto, example 6.4: batch TD says 3/4, and Monte Carlo says 0."""
    lesson = Lesson(td.LSTD(gamma=1, lambda_=lambda_, ridge=1e-9, initial=5))
    lesson.episode((0, 0, 0, 1), (1, 0, 0, 2, True))
    for reward in [1] * 6 + [0]:
        lesson.episode((1, 0, reward, 2, True))
    assert lesson.table[:, 0] == approx([first, 0.75, 5], abs=1e-6)


def test_lstd_refuses_too_many_weights():
    with pytest.raises(td.InputError, match="at most 5,000 weights"):
        Lesson(td.LSTD(), states=5001)


def test_tdc():
    """The errors are 4 and then 2, when 1 is expected."""
    values = taught(td.TDC(beta=0.25, **HALVES), (0, 0, 2, 1), (0, 0, 2, 1))
    assert values == [1 + 0.5 * 4 + 0.5 * 2, 6 - 0.5 * 0.5 * 1, 8]


@pytest.mark.parametrize(
    ("kind", "options", "is_stable"),
    [
        (td.TD, {"alpha": 0.1}, False),
        (td.TDC, {"alpha": 0.1, "beta": 0.3}, True),
        (td.LSTD, {}, True),
    ],
)
def test_off_policy_with_shared_weights(kind, options, is_stable):
    """Sutton and Barto, section 11.2: values w and 2w, and only the step between them counts."""
    values = td.Features([[1], [2], [0]], weights=[1], rescale=False)
    lesson = Lesson(kind(values=values, **ALWAYS_0, **options))
    for _ in range(100):
        lesson.episode((0, 0, 0, 1), (1, 1, 0, 2, True))
    weight = abs(lesson.learner.values.cells[0])
    assert weight < 1e-3 if is_stable else weight > 1e3


@pytest.mark.parametrize("kind", [td.LSTD, td.TDC])
def test_linear_methods_refuse_a_network(kind):
    with pytest.raises(td.InputError, match="needs linear values"):
        kind(values=td.Network())


@pytest.mark.parametrize(
    ("alpha", "value"), [(None, 0.7 + 0.3 * 120 / 401), (td.ByVisits(1, 0.6), 2**-0.6)]
)
def test_the_step_size_falls_with_visits_to_the_state_whatever_the_action(alpha, value):
    values = taught(td.TD(alpha=alpha), (0, 1, 0, 2, True), (0, 0, 1, 2, True))
    assert values == approx([value, 6, 8])


def test_every_form_of_a_policy_gives_the_same_chances(write):
    spaces = td.problem("maximisation-bias").spaces
    named = {"A": {"left": 0.25, "right": 0.75}, "B": "bet 2"}
    file = write("state,action,probability\nA,left,0.25\nA,right,0.75\nB,bet 2,1\n")
    wanted = np.zeros((3, 12))
    for state, action, chance in pd.read_csv(file).to_numpy():
        wanted[spaces.states.number(state), spaces.actions.number(action)] = chance
    for policy in (named, named.__getitem__, file, str(file), pd.read_csv(file)):
        assert td.TD(policy=policy).predicted_policy(spaces).tolist() == wanted.tolist()
    assert td.TD().predicted_policy(spaces)[spaces.states.number("B")].max() == 0.1


def test_a_policy_may_list_its_actions():
    spaces = td.problem("river-swim", length=2).spaces
    for policy in (["upstream", "downstream"], np.array(["upstream", "downstream"])):
        assert td.TD(policy=policy).predicted_policy(spaces).tolist() == [[0, 1], [1, 0]]


def test_agents_with_different_tables_are_told_apart():
    first, second = (pd.DataFrame({"state": [0, 1], "action": action}) for action in (0, 1))
    assert td.TD(policy=first) != td.TD(policy=second)


def test_reprs_are_stable():
    assert repr(td.TD(policy=lambda _: 0)) == repr(td.TD(policy=lambda _: 0))
    long, other = (td.TD(policy=dict.fromkeys(range(10_000), action)) for action in (0, 1))
    assert repr(long) != repr(other) and len(repr(long)) < 200
    assert parse(repr(td.TD(**ALWAYS_0))) == td.TD(**ALWAYS_0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"policy": 3}, "must be 'random', a dict"),
        ({"policy": {0: 0}}, "no action for state 1"),
        ({"policy": lambda _: 7}, "7 is not an action"),
        ({"behaviour": lambda _: 0}, "action 1 in state 0, and the behaviour never does"),
    ],
)
def test_bad_policies_are_refused(options, message):
    with pytest.raises(td.InputError, match=message):
        Lesson(td.TD(**options))


def test_vectors_take_only_the_random_policy():
    with pytest.raises(td.InputError, match="policy='random'"):
        td.Stepper(td.TD(policy=lambda _: 0), td.Box(np.zeros(1), np.ones(1)), 2)


@pytest.mark.parametrize("kind", [td.NStepTD, td.MonteCarloPrediction, td.LSTD])
def test_vectors_are_valued_and_saved(kind, uncompiled, tmp_path):
    """Every step costs 1 and no random episode arrives, so all states are worth -2."""
    options = {} if kind is td.LSTD else {"alpha": 0.1}
    agent = kind(gamma=0.5, values=td.Aggregation(1), **options)
    td.train("MountainCar-v0", agent, steps=400).save(tmp_path / "car.run")
    assert td.load(tmp_path / "car.run").values[-0.5, 0] == approx(-2, abs=0.3)


@pytest.mark.parametrize(
    ("actions", "n", "lambda_"), [(1, 4, 0.8), (2, 4, 0.5), (4, 2, 0.25), (10, 1, 0.1)]
)
def test_default_returns_shorten_as_ratios_grow(actions, n, lambda_):
    def estimator(kind, **options):
        agent = kind(policy=lambda _: 0, behaviour="random", **options)
        return Lesson(agent, actions=actions).learner.estimator

    assert estimator(td.NStepTD).n == n and estimator(td.NStepTD, n=3).n == 3
    assert estimator(td.TDLambda).lambda_ == pytest.approx(lambda_)
    assert estimator(td.TDLambda, lambda_=0).lambda_ == 0


def test_the_default_step_size_forgets_first_values_over_a_long_horizon():
    """One looping state that pays 1 is worth 100. Steps of 1 / n**0.6 would reach 42."""
    lesson = Lesson(td.TD(), states=1, actions=1).episode(*[(0, 0, 1, 0)] * 2500)
    assert 90 < lesson.table[0, 0] < 100


def test_the_error_counts_only_the_states_that_the_policy_reaches():
    best = dict(td.solve("cliff", gamma=1).policy.items())
    assert td.train("cliff", td.TD(policy=best, gamma=1), steps=10**5).error < 1e-9


def test_states_that_look_alike_share_their_values_by_visits():
    ends = {"rare": {0: [(1, "rare", 10, True)]}, "usual": {0: [(1, "usual", 11, True)]}}
    table = ends | {"far": {0: [(1, "far", 100, True)]}}
    model = td.Model.from_table(table, {"rare": 0.1, "usual": 0.4, "far": 0.5})
    looks = ["far" if state == "far" else "near" for state in model.states]
    run = td.train(HiddenProblem(model, looks, "twins"), td.TD(gamma=1), steps=10**5)
    assert run.exact_values["near"] == pytest.approx(10.8)
    assert run.error == pytest.approx(abs(run.values["near"] - 10.8) / 2**0.5)
