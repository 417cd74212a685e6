import dataclasses

import numpy as np
import pandas as pd
import pytest
from support.models import loop
from support.own_parts import own_world

import thorndike as td
from thorndike.api.comparing import sweep_of
from thorndike.engine.memory import frozen
from thorndike.sweeps import batches, lockstep
from thorndike.sweeps.branchless import counting
from thorndike.sweeps.lockstep import NARROW, WIDE
from thorndike.sweeps.stacked import new_stack

LAKE, SIXTEEN = "FrozenLake-v1", WIDE.lanes_for(16)


@pytest.fixture
def launches(monkeypatch):
    """The size of each stack that goes in lanes, as it now does on any processor."""
    sizes = []

    def counted(stack, code):
        sizes.append(len(stack.memory))
        return lockstep.Lockstep(stack, code)

    monkeypatch.setattr(batches, "vectors_here", lambda: WIDE)
    monkeypatch.setattr(batches, "Lockstep", counted)
    return sizes


def cell_of(problem, agent, **options):
    return sweep_of(problem, agent, **options).entries[0][1][0].cell


def ragged_model(start=(0.7, 0.2, 0.1)):
    """With 7 actions, a few of which have many unequal outcomes."""
    draw = np.random.default_rng(0)

    def outcomes(count):
        chances = draw.dirichlet(np.ones(count))
        return [(p, int(draw.integers(30)), draw.normal(), draw.random() < 0.1) for p in chances]

    table = {s: {a: outcomes(1 if (s + a) % 9 else 12) for a in range(7)} for s in range(30)}
    return td.Model.from_table(table, start=dict(enumerate(start)))


@pytest.mark.parametrize(
    ("problem", "agent"),
    [
        (LAKE, td.QLearning()),
        ("Taxi-v4", td.Sarsa(epsilon=td.Decay(1.0, 0.99, 0.05, per="episode"))),
        ("lake", td.ExpectedSarsa(alpha=td.Decay(0.5, 0.999), initial="random")),
        ("cliff", td.QLearning(exploration=td.EpsilonGreedy(0.2, non_greedy=True))),
        (ragged_model(), td.QLearning()),
        (ragged_model(start=(0, 1)), td.Sarsa()),
    ],
)
@pytest.mark.parametrize("vectors", [WIDE, NARROW], ids=["wide", "narrow"])
def test_each_lane_learns_the_table_that_train_does(problem, agent, vectors):
    cell = cell_of(problem, agent)
    stack = new_stack(cell, [(cell, range(32))], counting)
    core = lockstep.Lockstep(stack, lockstep.code_for(cell, vectors.lanes_for(32)))
    assert list(core.reaching([(steps, 2**60) for steps in (1, 2, 200, 5000)])) == [0, 1, 2, 3]
    for seed, cells in enumerate(stack.across(stack.first.values.cells)):
        run = td.train(cell.problem, agent, steps=5000, seed=seed)
        assert cells.tolist() == run.q.ravel().tolist() and cells.any()
        assert (core.taken[seed], core.ended[seed]) == (run.steps, run.episodes)


def test_lanes_change_no_result(launches):
    def curves(workers):
        return td.compare(LAKE, td.QLearning(), seeds=37, steps=3000, workers=workers).curves

    interleaved = curves(workers=10)
    for workers in 1, 5:
        pd.testing.assert_frame_equal(curves(workers), interleaved)
    assert launches == [48, 8, 8, 8, 8]


def test_costs_are_reported_as_by_train(launches):
    model = dataclasses.replace(ragged_model(), costs=True)
    table = td.compare(model, td.QLearning(), seeds=9, steps=3000, workers=1).table
    runs = [td.train(model, td.QLearning(), steps=3000, seed=seed) for seed in range(9)]
    assert list(table.start_value) == [run.start_value for run in runs] and launches == [16]


def test_a_model_may_lie_at_any_address():
    """As after it has been sent to another process."""
    cell = cell_of(LAKE, td.QLearning())
    slots = cell.example[0].world.slots
    moved = frozen(np.frombuffer(bytes(8) + slots.tobytes(), slots.dtype, offset=8))

    def learned(slots):
        def adjust(run):
            return counting(run._replace(world=run.world._replace(slots=slots)))

        stack = new_stack(cell, [(cell, range(16))], adjust)
        next(lockstep.Lockstep(stack, lockstep.code_for(cell, SIXTEEN)).reaching([(3000, 2**60)]))
        return stack.across(stack.first.values.cells).tolist()

    assert learned(moved) == learned(slots)


@pytest.mark.parametrize(("field", "slot", "value"), [("reward", 0, np.nan), ("arrival", -1, 99)])
def test_a_fault_in_a_lane_is_raised_by_the_run_alone(launches, field, slot, value):
    problem = td.problem(LAKE)
    slots = problem.fresh()[0].slots
    slots.flags.writeable = True
    slots[field][slot], slots.flags.writeable = value, False
    with pytest.raises(td.InputError, match=f"{value}.*This was seed 0"):
        td.compare(problem, td.QLearning(), seeds=9, steps=3000, workers=1)
    assert launches == [16]


def test_a_diverging_run_is_a_marked_row(launches):
    agent = td.QLearning(alpha=1, gamma=0.99)
    result = td.compare(loop(reward=1e307), agent, steps=100, seeds=9, time_limit=3, workers=1)
    assert set(result.table.status) == {"diverged"} and launches == [16]


def test_what_cannot_be_widened_is_interleaved(launches):
    cell = cell_of("short-corridor", td.QLearning())
    assert lockstep.suits_lanes(cell) and lockstep.code_for(cell, SIXTEEN) is None
    table = td.compare("short-corridor", td.QLearning(), seeds=9, steps=300, workers=1).table
    assert table.episodes.min() > 0 and not launches


@pytest.mark.parametrize(
    ("problem", "agent"),
    [
        (own_world(0.1), td.QLearning()),
        ("gambler", td.QLearning()),
        (LAKE, td.QLearning(alpha=td.ByVisits())),
        (LAKE, td.Sarsa(exploration=td.Softmax())),
        (LAKE, td.UCB()),
    ],
)
def test_some_runs_are_not_tried(problem, agent):
    assert not lockstep.suits_lanes(cell_of(problem, agent))


def test_the_code_is_kept_on_disk(monkeypatch):
    cell = cell_of(LAKE, td.QLearning())
    lockstep.code_for(cell, SIXTEEN)
    monkeypatch.setattr(lockstep, "_code", lockstep._code.__wrapped__)
    monkeypatch.setattr(lockstep, "widened", None)
    assert lockstep.code_for(cell, SIXTEEN)


def test_lanes_are_as_few_as_take_no_more_passes():
    runs = [6, 9, 16, 17, 32, 33, 48, 49, 65, 1000]
    assert [WIDE.lanes_for(n).total for n in runs] == [8, 16, 16, 24, 32, 24, 24, 32, 24, 32]
    assert [NARROW.lanes_for(n).total for n in runs] == [8, 12, 16, 12, 16, 12, 16, 16, 16, 16]


@pytest.mark.parametrize(
    ("name", "features", "vectors"),
    [
        ("znver5", "+avx2,+avx512f", WIDE),
        ("znver5", "-avx512f", None),
        ("znver3", "+avx2", NARROW),
        ("skylake", "+avx2", None),
    ],
)
def test_which_processors_use_lanes(monkeypatch, name, features, vectors):
    monkeypatch.setattr(lockstep, "processor", lambda: ("x86_64", name, features))
    assert lockstep.vectors_here() == vectors


def test_only_runs_that_go_in_lanes_get_larger_batches(launches):
    def size(problem):
        cell = cell_of(problem, td.QLearning(), steps=10**8)
        return batches.Runner([cell]).batch_size(96, 2)

    assert (size(LAKE), size("short-corridor")) == (32, 4)


def test_aliases_are_skipped_only_where_outcomes_are_equally_likely():
    worlds = [td.problem(source).fresh()[0] for source in (LAKE, "Taxi-v4", ragged_model())]
    assert [world.aliases for world in worlds] == [0, 0, 1]
