import numpy as np
import pandas as pd
import pytest
from gymnasium.utils.env_checker import check_env
from scipy import stats

import thorndike as td
from thorndike.engine.random import seeded
from thorndike.problems.inventory import demand, item_model

CHANCES = {0: 0.2, 1: 0.5, 3: 0.3}
SMALL = {"demand": CHANCES, "shortage_cost": 7, "order_cost": 3, "holding_cost": 0.5}


def item(**options):
    return td.problem("inventory", **options)


def least(**options):
    return td.solve(item(**options), average=True).gain


def naive(lead_time, backorders, most):
    """Every order on its way is in the state, and costs are charged when they happen."""

    def outcomes(state):
        def after(order, sold):
            stock, *due = (*state, order) if lead_time else (state[0] + order,)
            net = stock - sold
            left = net if backorders else max(net, 0)
            reached = (left + due[0], *due[1:]) if due else (left,)
            return reached, 3 * (order > 0) + 0.5 * max(net, 0) + 7 * max(-net, 0)

        orders = range(max(-sum(state), 0), most - sum(state) + 1)
        return {o: [(p, *after(o, sold)) for sold, p in CHANCES.items()] for o in orders}

    return td.Model.from_function(outcomes, (0,) * max(lead_time, 1), costs=True)


@pytest.mark.parametrize(
    ("lead_time", "backorders"),
    [(0, False), (1, False), (2, False), (3, False), (0, True), (2, True)],
)
def test_the_model_has_the_optimum_of_a_naive_one(lead_time, backorders):
    expected = td.solve(naive(lead_time, backorders, 13), average=True).gain
    assert least(lead_time=lead_time, backorders=backorders, **SMALL) == pytest.approx(expected)


def test_lost_sales_have_the_naive_values_in_every_state():
    ours = td.solve(item(lead_time=4, max_stock=6, **SMALL), gamma=0.9).values
    theirs = td.solve(naive(4, False, 6), gamma=0.9).values
    assert dict(ours) == pytest.approx(dict(theirs))


@pytest.mark.parametrize("criterion", [{"average": True}, {"gamma": 0.8}, {"horizon": 9}])
@pytest.mark.parametrize("backorders", [False, True])
@pytest.mark.parametrize("order_cost", [0, 0.5, 60])
def test_room_for_more_stock_changes_nothing(criterion, backorders, order_cost):
    options = {"demand": 2, "demand_sd": 2, "lead_time": 1, "shortage_cost": 20}
    options |= {"backorders": backorders, "order_cost": order_cost}
    usual, roomy = (td.solve(item(**options, max_stock=m), **criterion) for m in (None, 70))
    assert usual.start_value == pytest.approx(roomy.start_value, abs=1e-5)


def test_the_newsvendor_by_hand():
    best = td.solve(item(demand=CHANCES, lead_time=0, shortage_cost=2), average=True)
    assert (best.policy[0], best.gain) == (1, pytest.approx(0.2 * 1 + 0.3 * 2 * 2))


def test_a_users_reorder_rule_is_priced():
    problem = item(demand=10, lead_time=0, backorders=True, shortage_cost=9, order_cost=64)
    losses = [
        td.evaluate(problem, lambda x, s=s: 40 - x if x <= s else 0, average=True).loss
        for s in (6, 10)
    ]
    assert losses[0] == 0 and losses[1] > 0.5


def test_packs_keep_states_orders_and_costs_in_units():
    tens = item(**SMALL | {"demand": {10 * k: p for k, p in CHANCES.items()}}, pack=10)
    ones = item(**SMALL | {"holding_cost": 5, "shortage_cost": 70})
    tens, ones = (td.solve(problem, average=True) for problem in (tens, ones))
    assert tens.gain == pytest.approx(ones.gain)
    assert tens.policy[10, 20] == 10 * ones.policy[1, 2] > 0


@pytest.mark.parametrize(("mean", "sd"), [(5, None), (0.01, None), (5, 6), (100, 5), (2.5, 0)])
def test_demand_has_the_moments_asked_for(mean, sd):
    found = demand.moments(demand.in_packs(demand.from_moments(mean, sd), 1))
    assert found == pytest.approx((mean, mean**0.5 if sd is None else sd or 0.5), rel=1e-4)


def test_every_way_to_give_a_demand_agrees():
    assert least(demand=stats.poisson(5)) == pytest.approx(least())
    assert least(demand=[0, 0, 1, 1, 1, 1, 1, 3, 3, 3]) == pytest.approx(least(demand=CHANCES))


def test_leaving_out_poor_orders_keeps_the_optimum(monkeypatch):
    options = SMALL | {"lead_time": 30, "backorders": True}
    expected, size = least(**options), len(item(**options).model.next_state)
    monkeypatch.setattr(item_model, "MOST_OUTCOMES", size - 1)
    assert least(**options) == pytest.approx(expected)


@pytest.mark.parametrize(
    "options", [{"lead_time": 0}, {"lead_time": 3}, {"lead_time": 0, "backorders": True}]
)
def test_the_size_is_known_before_building(options, monkeypatch):
    size = len(item(**SMALL, **options).model.next_state)
    for most, fits in (size, True), (size - 1, False):
        monkeypatch.setattr(item_model, "MOST_OUTCOMES", most)
        assert (item(**SMALL, **options).model is not None) == fits


def test_too_large_a_model_names_a_pack_that_fits(command):
    options = "-o", "demand=2000", "-o", "demand_sd=500", "--average"
    assert "pack=50" in command("solve", "inventory", *options, code=2).err
    assert command("solve", "inventory", *options, "-o", "pack=200", "--json")["gain"] > 0


@pytest.mark.parametrize(
    ("lead_time", "backorders"), [(0, False), (3, False), (0, True), (2, True)]
)
def test_the_simulator_conserves_stock_and_costs_what_the_model_says(
    lead_time, backorders, monkeypatch
):
    options = SMALL | {"lead_time": lead_time, "backorders": backorders}
    best, problem = td.solve(item(**options), average=True), item(simulate=True, **options)
    policy, (world, spaces), random = dict(best.policy), problem.fresh(), seeded(0, "world")
    monkeypatch.setattr("numba.config.DISABLE_JIT", True)
    check_env(td.env(problem), skip_render_check=True)
    state, total = world.reset(random), 0.0
    for _ in range(6000):
        amounts = tuple(state.astype(int).tolist())
        order = policy[sum(amounts) if backorders or len(amounts) == 1 else amounts]
        with np.errstate(over="ignore"):
            state, reward, _ = world.step(state, order, random)
        total -= reward
        assert (spaces.states.low <= state).all() and (state <= spaces.states.high).all()
    ordered, demanded, lost = world.measures
    assert state.sum() == ordered - demanded + lost and (lost == 0) == backorders
    assert total / 6000 == pytest.approx(best.gain, rel=0.04)


def test_the_outlook_follows_a_certain_demand():
    offer = item(demand=20, demand_sd=0, lead_time=3, simulate=True).spaces.afterstates
    features, reward = offer.afterstate(np.array([5.0, 30.0, 20.0]), 4)
    surpluses = features[0:8:2] * offer.reach / offer.scale
    assert surpluses == pytest.approx([-15, 10, 10, 10 + 4 - 20]) and reward == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"demand": -1}, "demand must be"),
        ({"demand": None}, "a mean"),
        ({"demand": []}, "always 0"),
        ({"demand": [1, float("nan")]}, r"demand\[1\]"),
        ({"demand": {1: 0.5}}, "add up to 0.5"),
        ({"demand": 1.5, "demand_sd": 0.3}, "Give its chances"),
        ({"demand": 1e9}, "Set pack="),
        ({"demand": CHANCES, "demand_sd": 1}, "goes with a mean"),
        ({"item": "tea"}, "file of sales"),
        ({"holding_cost": 0}, "holding_cost"),
        ({"lead_time": 1.5}, "lead_time"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(td.InputError, match=words):
        item(**options)


def test_demand_in_a_doubtful_form_is_read_rightly_or_refused():
    sales = pd.Series([10, 20, 20, 30])
    forms = sales, sales.rename("count"), sales.value_counts(), sales.value_counts(normalize=True)
    assert len({td.problem("inventory", demand=d, lead_time=0).fingerprint() for d in forms}) == 1
    with pytest.raises(td.InputError, match="could be past sales"):
        td.problem("inventory", demand=sales.rename("count")[1:])
    for given, message in ((1, 200), "one number or two"), ([0.25, 0.75], "add up to 1"):
        with pytest.raises(td.InputError, match=message):
            td.problem("inventory", demand=given)


def test_a_rule_that_orders_too_much_is_told_the_limit():
    item = td.problem("inventory", lead_time=0, max_stock=8)
    with pytest.raises(td.InputError, match=r"no action 20.*at most 8\. max_stock"):
        td.evaluate(item, lambda stock: 20 - stock, average=True)


def test_a_simulated_policy_advises_the_order_that_is_placed():
    item = td.problem("inventory", max_stock=12, simulate=True)
    policy = td.train(item, steps=20_000).policy
    assert 0 < max(policy[0, coming] + coming for coming in range(13)) <= 12
    assert {policy[stock, 12 - stock] for stock in range(13)} == {0}
