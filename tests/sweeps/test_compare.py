import re
import tracemalloc
from dataclasses import dataclass
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from support.models import loop
from support.own_parts import Habit, own_world

import thorndike as td
from thorndike.api.comparing import sweep_of
from thorndike.engine.compile import kernel
from thorndike.engine.spaces import every_action
from thorndike.reports import comparison_options
from thorndike.sweeps import batches, branchless
from thorndike.values.choices import choices_from

LAKE = "FrozenLake-v1"


@pytest.mark.parametrize(
    ("problem", "agent", "budget"),
    [
        (LAKE, td.QLearning(), {"steps": 5000}),
        (LAKE, td.QLearning(), {"episodes": 300}),
        (LAKE, td.QLearning(initial="random"), {"steps": 5000}),
        (LAKE, td.DynaQ(), {"steps": 2000}),
        ("cliff", td.QLearning(gamma=1), {"steps": 300}),
        ("bandit", td.EpsilonBandit(), {"steps": 200}),
        (
            gym.make("Taxi-v4", fickle_passenger=True, max_episode_steps=5),
            td.QLearning(),
            {"steps": 300},
        ),
    ],
)
def test_each_row_is_the_run_that_train_gives(problem, agent, budget):
    table = td.compare(problem, agent, seeds=6, seed=3, workers=1, **budget).table
    assert table.seed.tolist() == [3, 4, 5, 6, 7, 8]
    for row in table.itertuples():
        run = td.train(problem, agent, seed=row.seed, **budget)
        assert (row.steps, row.episodes) == (run.steps, run.episodes)
        assert getattr(row, "start_value", None) == run.start_value
        assert row.mean_return == pytest.approx(
            run.returns.mean() if run.episodes else np.nan, nan_ok=True
        )
        assert {name: getattr(row, name) for name in run.measures} == run.measures
        if hasattr(row, "greedy_return"):
            assert row.greedy_return == run.greedy_returns().mean()


def test_policies_played_together_earn_what_each_does_alone():
    world = own_world(0.1)
    table = td.compare(world, td.QLearning(), seeds=9, steps=30).table
    alone = [td.train(world, td.QLearning(), seed=seed, steps=30) for seed in range(9)]
    assert table.greedy_return.tolist() == [run.greedy_returns().mean() for run in alone]
    assert table.greedy_return.nunique() > 4


def test_workers_batches_and_order_change_nothing(monkeypatch):
    def table(**options):
        found = td.compare(LAKE, td.QLearning(), seeds=9, steps=3000, **options).curves
        return found.sort_values(["alpha", "seed", "steps"], ignore_index=True)

    usual = table(alpha=[0.1, 0.5], workers=1)
    monkeypatch.setattr(batches, "_BATCH_SECONDS", 0)
    pd.testing.assert_frame_equal(usual, table(alpha=[0.5, 0.1], workers=3))


def test_neighbouring_seeds_are_independent():
    totals = td.compare("bandit", td.EpsilonBandit(), seeds=4000, steps=3).table.total_reward
    assert [totals.autocorr(lag) for lag in (1, 2, 4)] == pytest.approx([0, 0, 0], abs=0.05)


def test_answers_and_the_winner_on_fresh_seeds():
    result = td.compare(
        [LAKE, "cliff"], ["q-learning"], alpha=[0.0001, 0.1], epsilon=0.5, steps=60_000, seeds=12
    )
    assert len(result.table) == 48 and result.best[LAKE] == td.QLearning(alpha=0.1, epsilon=0.5)
    best, other = result.summary[result.summary.problem == "cliff"].itertuples()
    assert (
        best.gap < 1e-9
        and best.reached_95 == 1
        and not other.within_noise
        and other.best_beats_it == 1
    )
    first = result.summary.iloc[0]
    fresh = td.compare(LAKE, result.best[LAKE], steps=60_000, seeds=12, seed=12).table.start_value
    assert first.fresh_mean == pytest.approx(fresh.mean()) and first.fresh_mean != first["mean"]
    row = result.table[(result.table.problem == "cliff") & (result.table.alpha == 0.1)].iloc[0]
    again = td.train("cliff", result.best["cliff"], steps=int(row.steps_to_95), seed=row.seed)
    assert again.shares[-1] >= 0.95 and row.steps_to_95 < 60_000


def test_options_go_only_to_agents_that_have_them():
    table = td.compare(
        LAKE, ["q-learning", "dyna-q"], planning_steps=[1, 2], steps=10, seeds=1
    ).table
    assert table.agent.tolist() == [
        "q-learning",
        "dyna-q planning_steps=1",
        "dyna-q planning_steps=2",
    ]


def test_different_gammas_are_ranked_by_what_they_earn():
    summary = td.compare(
        LAKE, td.QLearning(epsilon=0.5), gamma=[0, 0.99], steps=50_000, seeds=4
    ).summary
    assert summary.gamma.tolist() == [0.99, 0] and set(summary.score) == {"greedy_return"}


def test_a_diverging_run_is_a_marked_row():
    agents = [td.QLearning(alpha=1, gamma=0.99), td.QLearning(alpha=1e-9, gamma=0.99)]
    result = td.compare(loop(reward=1e307), agents, steps=100, seeds=2, time_limit=3, by="episodes")
    assert result.table.status.tolist() == ["diverged"] * 2 + ["ok"] * 2
    assert result.summary.failed.tolist() == [0, 2]


def page_of(result, tmp_path):
    td.report(result, tmp_path / "page.html")
    return (tmp_path / "page.html").read_text()


def test_the_report_admits_noise_and_failure(tmp_path):
    result = td.compare(
        LAKE, td.QLearning(), alpha=[0.1, 0.1001], epsilon=[0.5, 0.5001], steps=20_000
    )
    page = page_of(result, tmp_path)
    assert "is within noise" in page and "On fresh seeds" in page
    titles = set(re.findall("<h2>(.*?)</h2>", page))
    assert {"Sensitivity to alpha", "q-learning: alpha and epsilon", "Who beats whom"} <= titles
    assert "every run failed to learn" in page_of(
        td.compare("lake", td.QLearning(), steps=500), tmp_path
    )


def test_heat_maps_share_one_scale(monkeypatch):
    scales = []
    monkeypatch.setattr(
        comparison_options, "heat_map", lambda *_, norm, **__: scales.append((norm.vmin, norm.vmax))
    )
    agents = [td.QLearning(), td.DynaQ()]
    result = td.compare(LAKE, agents, alpha=[0.1, 0.5], epsilon=[0.1, 0.5], seeds=2, steps=3000)
    comparison_options.sensitivities([], result.contests[0], "")
    assert scales == [(result.summary["mean"].min(), result.summary["mean"].max())] * 2


def test_memory_does_not_grow_with_steps():
    def peak(steps):
        tracemalloc.start()
        td.compare(problem, td.QLearning(), steps=steps, seeds=2, workers=1)
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    problem = td.problem(LAKE)
    peak(10**4), peak(10**7)  # Short and long runs load different kernels.
    assert peak(10**7) < peak(10**4) + 200_000


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpah": [0.1]}, "Did you mean 'alpha'"),
        ({"alpha": []}, "list for alpha is empty"),
        ({"seeds": 0}, "seeds must be"),
        ({"by": "speed"}, "no 'speed'. Rank by one of"),
        ({"seeds": 10**7, "points": 1000}, "fewer runs or points"),
        ({"device": "tpu"}, "device must be"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(td.InputError, match=message):
        td.compare(LAKE, td.QLearning(), **options)


def test_the_command_and_a_toml_file_agree(command, write):
    flags = (
        "--agent",
        "q-learning,dyna-q",
        "--alpha",
        "0.1,ByVisits(1, 0.8)",
        "--seeds",
        2,
        "--steps",
        "1e2",
    )
    result = command("compare", LAKE, *flags, "--json", "--out", "out")
    assert (
        len(result["runs"]) == 8 == len(pd.read_csv("out/runs.csv")) and len(result["summary"]) == 4
    )
    text = f"""
        Problems = ["{LAKE}"]
        seeds = 2
        steps = 100
        [[agents]]
        name = "q-learning"
        alpha = [0.1, "ByVisits(1, 0.8)"]
        [[agents]]
        name = "dyna-q"
        alpha = [0.1, "ByVisits(1, 0.8)"]
    """
    assert command("compare", write(text, "sweep.toml"), "--json") == result
    assert (
        "--overwrite"
        in command("compare", LAKE, "--agent", "q-learning", "--out", "out", code=2).err
    )


def test_a_toml_file_imports_nothing(write):
    with pytest.raises(td.InputError, match="may not name a module"):
        td.compare(write('problem = "this:Env-v0"', "sweep.toml"))


def test_an_agents_own_option_wins():
    agents = [{"name": "q-learning", "alpha": 0.9}, "dyna-q"]
    cells = [setting.cell for setting in sweep_of(LAKE, agents, alpha=[0.1, 0.2]).entries[0][1]]
    assert [cell.agent.alpha for cell in cells] == [0.9, 0.1, 0.2]


def test_outliers_do_not_hide_a_steady_loser():
    result = td.compare("warehouse", "q-learning", gamma=1, alpha=[0.1, 0.9], steps=10**5, seeds=30)
    assert result.summary.alpha[1] == 0.9 and not result.summary.within_noise[1]


@pytest.mark.parametrize("size", [2, 3, 7])
def test_the_branchless_chooser_finds_every_tie(size):
    cells = np.random.default_rng(size).integers(3, size=200).astype(float)
    best = branchless.BestOfAll(every_action(size))
    for first in range(100):
        choices = choices_from(cells, first, best.actions, 0)
        assert tied(best, choices) == best.bits(choices) == branchless.BestOfLegal().bits(choices)


@kernel
def tied(best, choices):
    return best.bits(choices)


def test_ones_own_agent_is_built_for_each_seed_asked_and_no_other():
    class BySeed(td.QLearning):
        def build(self, setup):
            return td.QLearning(initial=[0.0, 0.0, 5.0][setup.seed]).build(setup)

    table = td.compare(LAKE, BySeed(), seeds=3, steps=2000, workers=1).table
    runs = [td.train(LAKE, BySeed(), seed=seed, steps=2000) for seed in range(3)]
    assert table.episodes.tolist() == [run.episodes for run in runs]


@td.part
class Lazy(NamedTuple):
    rule: object
    shown: object

    @property
    def values(self):
        self.shown.cells[:] = self.rule.values.cells
        return self.shown

    def act(self, state, random):
        return self.rule.act(state, random)

    def learn(self, step, random):
        return self.rule.learn(step, random)


class LazyAgent(td.QLearning):
    def build(self, setup):
        return Lazy(super().build(setup), self.build_values(setup))


def test_values_that_python_brings_up_to_date_are_not_read_stale():
    lazy, plain = (td.compare(LAKE, agent(), steps=5000) for agent in (LazyAgent, td.QLearning))
    assert plain.curves.start_value.any()
    assert lazy.curves.start_value.tolist() == plain.curves.start_value.tolist()


@td.part
class Overflowing(NamedTuple):
    """Its reward overflows after 50 steps, which only the trial of a short run reaches."""

    taken: np.ndarray
    num_states: int = 1
    num_actions: int = 2

    def reset(self, random):
        return 0

    def step(self, state, action, random):
        self.taken[0] += 1
        return 0, np.inf if self.taken[0] > 50 else 1.0, True


def test_a_trial_that_diverges_gives_no_score():
    table = td.compare(Overflowing(np.zeros(1)), td.QLearning(), steps=20, seeds=2).table
    assert table.steps.tolist() == [20, 20] and table.greedy_return.isna().all()


def test_a_field_that_a_learner_draws_is_each_seeds_own():
    arms = td.problem("bandit", means=[0, 1], noise=0)
    regrets = [td.train(arms, Habit(), seed=n, steps=5).measures["regret"] for n in range(12)]
    assert regrets[0] == regrets[1] and len(set(regrets)) == 2
    assert td.compare(arms, Habit(), seeds=12, steps=5).table.regret.tolist() == regrets


@pytest.mark.parametrize("points", [2, 3, 25])
def test_the_final_return_is_of_the_last_fifth_whatever_the_points(points):
    def final(**budget):
        return td.compare("cliff", td.QLearning(), seeds=1, points=points, **budget).table

    returns = td.train("cliff", td.QLearning(), episodes=100).returns
    assert final(episodes=100).final_return[0] == pytest.approx(returns[80:].mean())
    pd.testing.assert_frame_equal(final(steps=10**4, episodes=10**7), final(steps=10**4))


def test_fewer_losses_rank_higher():
    shop = td.problem("inventory", simulate=True)
    means = td.compare(shop, td.QLearning(), epsilon=[0.05, 1], seeds=2, steps=2000, by="lost")
    assert means.summary["mean"][0] < means.summary["mean"][1]


def test_agents_that_print_alike_are_told_apart_by_their_arrays():
    @dataclass(frozen=True, kw_only=True)
    class Warm(td.QLearning):
        prior: np.ndarray = None

    priors = np.zeros((3, 2000))
    priors[2, 1000] = 1
    assert len(sweep_of(LAKE, [Warm(prior=prior) for prior in priors]).cells) == 2


def test_greedy_play_is_in_the_world_that_was_learned():
    door = td.ChangingGrid(["S#G", "..."], ["S.G", "..."], change_at=2000, noise=0, time_limit=100)
    agent = td.QLearning(gamma=1, epsilon=0.3)
    assert set(td.train(door, agent, steps=20_000).greedy_returns()) == {0}
    table = td.compare(door, agent, steps=20_000, seeds=2, by="greedy_return").table
    assert table.greedy_return.tolist() == table.optimal_value.tolist() == [0, 0]
    with pytest.raises(td.InputError, match="has its own arms"):
        td.compare("bandit", td.EpsilonBandit(), steps=10**12, by="greedy_return")


def test_no_repeated_flag_is_dropped(command):
    sweep = "compare", LAKE, "--steps", 100, "--seeds", 1, "--alpha", "0.1,0.2"
    found = command(*sweep, "--alpha", 0.3, "--agent", "q-learning", "--agent", "dyna-q", "--json")
    assert len(found["runs"]) == 6
    assert "alpha is given twice" in command(*sweep, "--set", "alpha=0.5", code=2).err
    assert "True or False" in command(*sweep, "-o", "is_slippery=True,False", code=2).err


def test_a_toml_file_has_its_own_folder_and_the_spellings_of_flags(write):
    write("units\n4\n8\n", "sales.csv")
    text = """
        problems = [
            { name = "inventory", demand = "sales.csv", holding_cost = "50%" },
            { name = "inventory", demand = { 4 = 0.5, 8 = 0.5 }, holding_cost = 0.5 },
        ]
        agents = [{ name = "q-learning", gamma = 0.5 }]
    """
    sweep = write(text, "sweep.toml")
    assert len({cell.problem.fingerprint() for cell in sweep_of(sweep).cells}) == 1
    with pytest.raises(td.InputError, match="sets its own gamma"):
        sweep_of(sweep, gamma=0.9)
