"""The GPU back end: on a stand-in device, compiled to PTX, and on a real GPU if there is one."""

import contextlib
import copy
import ctypes
import importlib.util
import time
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, NamedTuple

import numba
import numpy as np
import pandas as pd
import pytest
from support.own_parts import Habit, Slipping

import thorndike as td
from thorndike.engine.hints import checks_indices
from thorndike.engine.memory import frozen
from thorndike.sweeps import batches, claims, cuda, gpu, gpu_runner, gpu_scores, marking


def has_gpu():
    with contextlib.suppress(td.InputError):
        return bool(cuda.card())
    return False


needs_extra = pytest.mark.skipif(not importlib.util.find_spec("numba_cuda"), reason="needs [cuda]")
needs_gpu = pytest.mark.skipif(not has_gpu(), reason="needs a GPU")


@td.part
class Ledge(NamedTuple):
    """With a `slip`, it reads beyond its rewards at a few seeds only."""

    rewards: np.ndarray
    slip: int = 0
    num_states: int = 5
    num_actions: int = 2

    def reset(self, random):
        return 0

    def step(self, state, action, random):
        reward = self.rewards[state + self.slip * (random.uniform() < 1e-4)]
        return state + action, reward, state + action == self.num_states - 1


@td.part
class Named(NamedTuple):
    mode: str = "easy"
    num_states: int = 1
    num_actions: int = 2

    def reset(self, random):
        return 0

    def step(self, state, action, random):
        return 0, 1.0 * (self.mode == "easy"), True


EXACT = [
    ("FrozenLake8x8-v1", td.QLearning()),
    ("Taxi-v4", td.QLearning(initial="random")),
    ("Taxi-v4", td.DynaQ()),
    ("warehouse", td.DynaQ(model="replay", capacity=100)),
    ("gambler", td.Sarsa()),
    ("cliff", td.DoubleQ(epsilon=td.Decay(1, 0.999))),
    ("cliff", td.SarsaLambda()),
    ("windy", td.NStepSarsa()),
    ("dyna-maze", td.DynaQPlus()),
    (Ledge(np.arange(5.0)), td.QLearning()),
]
ROUNDED = [  # A GPU's exp, log and pow may differ in the last digit.
    ("blackjack", td.ExpectedSarsa(exploration=td.Softmax(), alpha=td.ByVisits())),
    ("cliff", td.ActorCritic()),
    *(("bandit", agent()) for agent in (td.EpsilonBandit, td.UCB, td.GradientBandit, td.Thompson)),
]


class StandIn(contextlib.ExitStack):
    """A card and its queue, which run the threads' own code on the CPU, in memory of their own."""

    def __init__(self):
        super().__init__()
        self.blocks, self.kernels, self.most_threads = [], {}, 0

    def free_bytes(self):
        return 4 * cuda.MOST_QUEUES * 10**6

    def load(self, job, kind, layout):
        self.kernels.setdefault(job, numba.njit(job, error_model="numpy"))

    def queue(self):
        return self

    def allocate(self, size):
        self.blocks.append(block := np.full(size + 1, 0xFF, np.uint8))  # NaN, or -1.
        return block.ctypes.data

    def upload(self, array):
        return ctypes.memmove(self.allocate(array.nbytes), array.tobytes(), array.nbytes)

    def download(self, address, array):
        ctypes.memmove(array.ctypes.data, address, array.nbytes)

    def launch(self, job, threads, *numbers):
        self.most_threads = max(self.most_threads, threads)
        for thread in range(threads):
            with contextlib.suppress(IndexError):  # As on a GPU, an error just ends its thread.
                self.kernels[job](thread, *numbers)


@pytest.fixture(autouse=True)
def no_vectors(monkeypatch):
    """They are slow to compile, and have tests of their own."""
    monkeypatch.setattr(batches, "vectors_here", lambda: None)


@pytest.fixture(scope="module")
def shared_stand_in():
    return StandIn()


@pytest.fixture
def stand_in(monkeypatch, shared_stand_in):
    monkeypatch.setattr(cuda, "card", lambda: shared_stand_in)
    shared_stand_in.most_threads = 0
    return shared_stand_in


@pytest.fixture(params=["stand-in", pytest.param("gpu", marks=needs_gpu)])
def either_device(request):
    if request.param == "stand-in":
        request.getfixturevalue("stand_in")


def assert_same_on_both(problem, agent, exact=True, **settings):
    on_gpu, on_cpu = (td.compare(problem, agent, device=d, **settings) for d in ("cuda", "cpu"))
    pd.testing.assert_frame_equal(on_gpu.curves, on_cpu.curves, check_exact=exact, rtol=1e-9)
    pd.testing.assert_frame_equal(on_gpu.table, on_cpu.table, check_exact=exact, rtol=1e-9)
    return on_gpu


@pytest.mark.parametrize("initial", [0.0, "random"])
def test_batches_fit_memory_and_overflowing_runs_are_redone(stand_in, monkeypatch, initial):
    monkeypatch.setattr(marking, "_ACTIONS_A_GROUP", 5000)
    monkeypatch.setattr(marking, "_MOST_WAITING_BYTES", 10_000)
    assert_same_on_both("Taxi-v4", td.DynaQ(initial=initial), steps=4000, seeds=20)
    assert 1 < stand_in.most_threads < 20


@pytest.fixture
def one_queue(monkeypatch):
    monkeypatch.setattr(claims, "MOST_QUEUES", 1)


@pytest.mark.parametrize("problem", ["Taxi-v4", "FrozenLake8x8-v1"])
def test_settings_that_differ_in_numbers_share_a_batch(stand_in, one_queue, problem):
    grid = {"alpha": [0.1, 0.5], "initial": [0.0, 1.0], "epsilon": [0.1, 0.3], "gamma": [0.9, 0.95]}
    assert_same_on_both(problem, td.QLearning(), steps=3000, seeds=3, **grid)
    assert stand_in.most_threads == 8 * 3  # Each gamma has its own, as it is scored apart.


@td.part
class Signed(NamedTuple):
    """Values whose float decides the policy."""

    table: Any
    sign: float
    rate: np.ndarray

    def at(self, state):
        return self.table.at(state if self.sign > 0 else 0)


@td.part
class SignedRule(NamedTuple):
    values: Signed

    def act(self, state, random):
        return self.values.at(state).any(random.bits())

    def learn(self, step, random):
        table, rate = self.values.table, self.values.rate[0]
        target = step.reward + step.discount(0.9) * table.at(step.next_state).best
        table.move_toward(step.state, step.action, target, rate)


RATES = {rate: frozen([rate]) for rate in (0.01, 1.0)}


@dataclass(frozen=True, kw_only=True)
class Signing(td.ValueAgent):
    sign: float = 1.0

    def build(self, setup):
        return SignedRule(Signed(self.build_values(setup), self.sign, RATES[self.alpha]))


def test_own_settings_share_floats_but_not_read_only_arrays(stand_in, one_queue):
    grid = {"sign": [1.0, -1.0], "alpha": list(RATES), "steps": 5000, "seeds": 2}
    found = assert_same_on_both("FrozenLake-v1", Signing(), **grid)
    assert stand_in.most_threads == 4 and found.summary["mean"].nunique() > 2


def test_a_later_setting_that_cannot_run_there_is_refused():
    with pytest.raises(td.InputError, match="MonteCarlo cannot run on a GPU"):
        td.compare("cliff", [td.QLearning(), td.MonteCarlo()], device="cuda")


def test_a_larger_sweep_fills_the_gaps_in_many_settings(stand_in, one_queue, tmp_path):
    sweep = {"problem": "Taxi-v4", "agents": td.QLearning(), "alpha": [0.1, 0.2, 0.4], "steps": 500}
    td.compare(**sweep, seed=20, seeds=1, device="cuda", out=tmp_path)
    larger = td.compare(**sweep, seeds=45, device="cuda", out=tmp_path)
    pd.testing.assert_frame_equal(larger.curves, td.compare(**sweep, seeds=45).curves)


def test_settings_whose_models_grow_go_fewer_at_a_time(stand_in, one_queue, monkeypatch):
    sent, recipe_for = [], gpu._recipe_for

    def noting(lineup, stack):
        sent.append((len(lineup), stack.stride))
        return recipe_for(lineup, stack)

    monkeypatch.setattr(gpu, "_recipe_for", noting)
    assert_same_on_both("Taxi-v4", td.DynaQ(), alpha=[0.1, 0.2, 0.3, 0.4], steps=4000, seeds=2)
    assert sent[0][0] > sent[-1][0] and sent[0][1] < sent[-1][1]


@pytest.fixture
def scored_on_cores(monkeypatch):
    """The sizes of the groups of policies that a GPU's sweeps leave to the cores."""
    counts, mark = [], marking.Marking._mark

    def noting(self, policies, *rest):
        counts.extend([len(policies)] * bool(self._helpers))
        mark(self, policies, *rest)

    monkeypatch.setattr(marking.Marking, "_mark", noting)
    return counts


@pytest.mark.parametrize("problem", ["Taxi-v4", "FrozenLake8x8-v1", "blackjack"])
def test_small_models_are_scored_there(either_device, scored_on_cores, problem):
    assert_same_on_both(problem, td.QLearning(), steps=20_000, seeds=5)
    assert not scored_on_cores


@pytest.mark.parametrize("actions_a_group", [1, 48 * 6 * 4])
def test_policies_that_never_end_go_to_the_cores(
    either_device, scored_on_cores, monkeypatch, actions_a_group
):
    monkeypatch.setattr(marking, "_ACTIONS_A_GROUP", actions_a_group)
    # With free steps, the rewards' signs do not tell what a loop is worth.
    cliff = td.problem("cliff", step_reward=0, goal_reward=1)
    found = assert_same_on_both(cliff, td.Sarsa(gamma=1, alpha=0.5), steps=20_000, seeds=6)
    endless = found.curves["start_value"] != 1
    assert 0 < sum(scored_on_cores) <= endless.sum() < len(endless)


def test_loops_that_can_only_lose_are_scored_there(either_device, scored_on_cores):
    found = assert_same_on_both("cliff", td.Sarsa(gamma=1, alpha=0.5), steps=20_000, seeds=6)
    assert np.isneginf(found.curves["start_value"]).any() and not scored_on_cores


def test_large_models_go_to_the_cores(either_device, scored_on_cores, monkeypatch):
    monkeypatch.setattr(gpu_scores, "_MOST_COST", 100)
    assert_same_on_both("FrozenLake8x8-v1", td.QLearning(), steps=20_000, seeds=5)
    assert sum(scored_on_cores) >= 5


def test_policies_that_were_scored_there_can_be_played(either_device):
    assert_same_on_both("FrozenLake8x8-v1", td.QLearning(), seeds=3, by="greedy_return")


def test_a_copy_of_a_scored_problem_scores_alike(either_device):
    problem, settings = td.problem("Taxi-v4"), {"steps": 20_000, "seeds": 2}
    first = td.compare(problem, td.QLearning(), **settings)
    again = assert_same_on_both(copy.deepcopy(problem), td.QLearning(), **settings)
    pd.testing.assert_frame_equal(again.curves, first.curves, check_exact=True)


def test_few_threads_are_spread_over_the_whole_gpu():
    sizes = [cuda.block_size(threads, 100) for threads in (1, 400, 401, 12_800, 12_801, 10**6)]
    assert sizes == [1, 1, 2, 32, 64, 64]


@td.part
class Overlapping(NamedTuple):
    downs: np.ndarray
    rights: np.ndarray
    num_states: int = 2
    num_actions: int = 2

    def reset(self, random):
        return 0

    def step(self, state, action, random):
        return 1, self.downs[1, state + action] - self.rights[2, action], state == 1


def test_views_of_one_array_stay_distinct(either_device):
    grid = np.arange(9.0).reshape(3, 3) ** 2
    grid.flags.writeable = False
    world = Overlapping(grid[:-1], grid[:, :-1])
    assert_same_on_both(world, td.QLearning(), steps=100, seeds=2, by="mean_return")


def test_large_tables_take_turns(stand_in, monkeypatch):
    free, world_bytes, queues = 2 * 10**6, 500 * 6 * 32, []

    @contextlib.contextmanager
    def queue():
        queues.append(None)
        assert len(queues) * world_bytes < free / 2
        time.sleep(0.01)
        yield stand_in
        queues.pop()

    monkeypatch.setattr(stand_in, "free_bytes", lambda: free)
    monkeypatch.setattr(stand_in, "queue", queue)
    assert_same_on_both("Taxi-v4", td.DynaQ(), steps=100, seeds=40)


def test_a_rare_bad_index_in_a_users_part_is_raised(either_device):
    sweep = {"problem": Ledge(np.zeros(5), 5), "agents": td.QLearning(), "steps": 1000}
    sweep |= {"by": "mean_return", "device": "cuda"}
    assert len(td.compare(**sweep, seeds=1).table) == 1
    with pytest.raises(td.InputError, match=r"Ledge failed: index is out of bounds.*was seed"):
        td.compare(**sweep, seeds=50)


@pytest.mark.parametrize(("by", "what"), [((16, 0, 0), "index"), ((0, 4, 0), "action")])
def test_a_bad_index_passed_to_the_librarys_table_is_raised(either_device, by, what):
    with pytest.raises(td.InputError, match=f"SlippingRule failed: {what} is out of bounds"):
        td.compare("FrozenLake-v1", Slipping(by=by), steps=100, seeds=3, device="cuda")


def test_a_bad_index_at_the_first_step_is_raised(either_device):
    with pytest.raises(td.InputError, match="Ledge failed: index is out of bounds"):
        td.compare(Ledge(np.zeros(0)), td.QLearning(), steps=100, by="mean_return", device="cuda")


@pytest.mark.parametrize(
    ("problem", "agent", "message"),
    [
        ("cliff", td.MonteCarlo(), "MonteCarlo cannot run on a GPU here: its .* needs Python"),
        ("cliff", td.OptimisticPlanner(), "Python computes its values"),
        (Named(), td.QLearning(), "world.mode is a str"),
        ("mountain-car", td.Sarsa(), "states of mountain-car are vectors"),
        (
            td.problem("Taxi-v4", fickle_passenger=True),
            td.QLearning(),
            "Taxi-v4 is stepped by Python",
        ),
    ],
)
def test_what_cannot_run_there_is_refused_by_name(problem, agent, message):
    with pytest.raises(td.InputError, match=message):
        td.compare(problem, agent, device="cuda")


@pytest.mark.skipif(has_gpu(), reason="needs a machine without a GPU")
def test_a_missing_extra_or_gpu_is_named():
    with pytest.raises(td.InputError, match=r"extra \[cuda\]|No CUDA GPU"):
        td.compare("cliff", td.QLearning(), device="cuda")


@pytest.fixture
def ptx_of(monkeypatch):
    hopper = SimpleNamespace(compute_capability=(9, 0))
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: hopper)

    def compile_all(problem, agent):
        device = StandIn()
        device.launch = lambda *_: None
        monkeypatch.setattr(cuda, "card", lambda: device)
        monkeypatch.setattr(gpu_runner, "run_stacked", lambda *_: 0)
        td.compare(problem, agent, seeds=1, steps=10, device="cuda")
        return {j.__name__: cuda.library_of(j, (9, 0)).get_asm_str((9, 0)) for j in device.kernels}

    return compile_all


@needs_extra
@pytest.mark.parametrize(("problem", "agent"), EXACT + ROUNDED)
def test_kernels_compile_to_ptx(ptx_of, problem, agent):
    kernels = ptx_of(problem, agent)
    assert {"start", "advance", "read"} <= kernels.keys()
    assert all(".entry" in ptx for ptx in kernels.values())


@needs_extra
@pytest.mark.parametrize("problem", ["Taxi-v4", "FrozenLake8x8-v1"])
def test_scores_round_as_on_the_cpu(ptx_of, problem):
    ptx = ptx_of(problem, td.QLearning())["score"]
    assert "fma." not in ptx and ".approx" not in ptx


@needs_extra
def test_a_step_of_q_learning_stores_one_number_and_rounds_as_the_cpu_does(ptx_of):
    ptx = ptx_of("Taxi-v4", td.QLearning())["advance"]
    assert ptx.count("st.global.f64") == 1 and "ld.global.v2.f64" in ptx
    assert ".local" not in ptx and "fma." not in ptx


@needs_extra
def test_ptx_checks_indices_in_the_library_where_users_call_it(ptx_of):
    def job(thread, first, second, third, fourth):
        if checks_indices():
            print(thread)

    assert "vprintf" in cuda.library_of(job, (9, 0)).get_asm_str((9, 0))


@needs_gpu
@pytest.mark.parametrize(("problem", "agent"), EXACT)
def test_a_gpu_equals_the_cpu_to_the_bit(problem, agent):
    assert_same_on_both(problem, agent, steps=20_000, seeds=70)


@needs_gpu
@pytest.mark.parametrize(("problem", "agent"), ROUNDED)
def test_a_gpu_equals_the_cpu_but_for_rounding(problem, agent):
    assert_same_on_both(problem, agent, exact=False, steps=2000, seeds=70)


@needs_gpu
@pytest.mark.parametrize(("settings", "seeds"), [(20, 5000), (200, 7)])
def test_many_settings_and_batches_share_a_gpu(settings, seeds):
    rates = np.linspace(0.05, 1, settings).tolist()
    assert_same_on_both("FrozenLake-v1", td.QLearning(), alpha=rates, episodes=50, seeds=seeds)


@needs_gpu
def test_a_run_that_diverges_on_a_gpu_is_a_marked_row():
    found = assert_same_on_both(Ledge(np.full(5, 1e308)), td.QLearning(), steps=1000, seeds=3)
    assert set(found.table["status"]) == {"diverged"}


@td.part
class Allocating(NamedTuple):
    num_states: int = 2
    num_actions: int = 2

    def reset(self, random):
        return 0

    def step(self, state, action, random):
        return 0, np.sort(np.ones(2))[action], True


@needs_gpu
def test_a_part_that_only_the_cpu_can_compile_is_refused_by_name():
    with pytest.raises(td.InputError, match=r"(?s)Allocating does not compile.*device cpu"):
        td.compare(Allocating(), td.QLearning(), steps=100, device="cuda")


def test_a_run_that_draws_another_field_goes_to_the_cores(either_device):
    arms = td.problem("bandit", means=[0, 1], noise=0)
    assert assert_same_on_both(arms, Habit(), steps=5, seeds=12).table.regret.nunique() == 2
