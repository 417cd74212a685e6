"""Large sparse models are cut up well, and their policies valued as by dense linear algebra."""

import copy

import numpy as np
import pytest
from scipy import sparse
from support import models

import thorndike as td
from thorndike.mdp import front_layout
from thorndike.mdp.closed_classes import moves_of
from thorndike.mdp.criterion import Criterion
from thorndike.mdp.dissection import dissect
from thorndike.mdp.front_layout import dissected_model
from thorndike.mdp.fronts import DissectedModel
from thorndike.mdp.many_policies import BandedModel
from thorndike.mdp.scoring import Scorer


def lattice(side):
    line = sparse.diags_array([np.ones(side - 1)] * 2, offsets=[-1, 1])
    return sparse.csr_array(sparse.kronsum(line, line))


def random_graph(seed):
    """Lattices, trees, stars, tangles and lone nodes, side by side and shuffled."""
    random, blocks = np.random.default_rng(seed), []
    for kind in random.integers(5, size=random.integers(1, 4)):
        size = int(random.integers(2, 60))
        later = np.arange(1, size)
        if kind == 0:
            blocks.append(lattice(int(random.integers(2, 13))))
        elif kind < 3:
            parents = random.integers(later) if kind == 1 else 0 * later
            blocks.append(sparse.coo_array((np.ones(size - 1), (later, parents)), (size, size)))
        else:
            blocks.append(random.random((size, size)) < (kind == 3) * random.random() ** 3)
    graph = sparse.block_diag([sparse.csr_array(block, dtype=float) for block in blocks], "csr")
    order = random.permutation(graph.shape[0])
    return sparse.csr_array((abs(graph) + abs(graph.T))[order][:, order])


@pytest.mark.parametrize("seed", range(30))
def test_a_piece_holds_all_that_its_elimination_links(seed):
    graph = random_graph(seed)
    tree = dissect(graph, np.inf)
    assert sorted(tree.order) == list(range(graph.shape[0]))
    linked = graph[tree.order][:, tree.order].toarray() > 0
    members = np.vstack([tree.members.toarray() > 0, np.zeros(len(linked), bool)])
    for node, piece in enumerate(np.repeat(np.arange(len(tree.own)), tree.own)):
        later = node + 1 + np.flatnonzero(linked[node, node + 1 :])
        linked[np.ix_(later, later)] = True
        assert members[piece, node] and members[piece, later].all()
    for piece, end in enumerate(np.cumsum(tree.own)):
        assert tree.parent[piece] > piece
        assert members[tree.parent[piece], end:][members[piece, end:]].all()


def test_a_lattice_costs_the_cube_of_its_side():
    assert dissect(lattice(60), np.inf).cost < 10 * 60**3


def test_a_tangle_is_refused():
    tangle = sparse.random_array((3000, 3000), density=0.003, format="csr", rng=0)
    assert dissect(sparse.csr_array(tangle + tangle.T), 1e7) is None


@pytest.mark.parametrize("gamma", [0, 0.9, 0.9999])
@pytest.mark.parametrize("seed", range(12))
def test_random_policies_on_random_graphs(seed, gamma):
    random, edges = np.random.default_rng(seed), random_graph(seed).toarray() > 0
    size = len(edges)
    moves = random.random((3, size, size)) * edges * (random.random((3, size, size)) < 0.7)
    moves += 0.01 * np.eye(size)
    moves /= moves.sum(axis=2, keepdims=True)
    rewards, start = random.normal(size=(size, 3)), random.dirichlet(np.ones(size))
    model = td.Model.from_arrays(moves, rewards, start=dict(enumerate(start)))
    policies, states = random.integers(3, size=(11, size)), np.arange(size)
    found = dissected_model(model, Criterion(gamma), states, np.inf).start_values(policies)
    for policy, value in zip(policies, found, strict=True):
        system = np.eye(size) - gamma * moves[policy, states]
        assert value == pytest.approx(start @ np.linalg.solve(system, rewards[states, policy]))


@pytest.fixture(scope="module")
def room():
    """Its largest front has more pivots than a block, and a corner is walled off."""
    rows = ["S" + "." * 39, *["." * 40] * 36, "###" + "." * 37, "..#" + "." * 37]
    return td.problem(td.Grid([*rows, "..#" + "." * 36 + "G"]))


@pytest.mark.parametrize("gamma", [0.99, 1])
def test_a_large_grid_agrees_with_the_solver_whatever_shares_its_vector(room, gamma):
    scorer = Scorer(room.model, Criterion(gamma))
    assert isinstance(scorer.quick, DissectedModel)
    policies = np.random.default_rng(0).choice(4, (10, 1600), p=[0.1, 0.4, 0.4, 0.1])
    found = scorer.quick.start_values(policies)
    assert found == pytest.approx([scorer.values(policy)[0] for policy in policies], rel=1e-8)
    assert found.tolist() == [scorer.start_values(policy[None])[0] for policy in policies]
    assert found.tolist() == copy.deepcopy(scorer).start_values(policies[::-1])[::-1].tolist()


def test_a_sweep_on_a_large_grid_equals_train(room):
    table = td.compare(room, td.QLearning(), seeds=3, steps=200_000).table
    runs = [td.train(room, td.QLearning(), steps=200_000, seed=seed) for seed in range(3)]
    assert list(table["start_value"]) == [run.start_value for run in runs]


def test_a_walk_that_takes_aeons_to_end_keeps_its_digits():
    def against_the_wind(state):
        return {"go": [(0.125, state + 1, -1, state == 99), (0.875, max(state - 1, 0), -1)]}

    model, steps, total = td.Model.from_function(against_the_wind, 0), 0, 0
    for _ in range(100):
        total += (steps := 8 + 7 * steps)  # To get one state further.
    states = np.arange(len(model.states))
    found = dissected_model(model, Criterion(), states, np.inf).start_values(0 * states[None])
    assert found[0] == pytest.approx(-float(total), rel=1e-13)


@pytest.mark.parametrize("ending", [0, 0.2])
def test_averages_of_every_policy_of_random_models(ending):
    for seed in range(60):
        table = models.random_table(seed, ending)
        model, policies = td.Model.from_table(table, list(table)), list(models.policies_of(table))
        numbers = np.array([[list(model.actions).index(a) for a in policy] for policy in policies])
        found = Scorer(model, Criterion(average=True)).quick.start_values(numbers)
        gains = [models.gains(table, policy).mean() for policy in policies]
        assert found == pytest.approx(gains, abs=1e-9)


@pytest.mark.parametrize("length", [50, 330, 700, 2000])
def test_the_average_of_a_queue_that_is_almost_never_full(length):
    """Round trips to far states take longer than floating point can count."""

    def queue(size):
        reward = 1e-6 * (size == 0)
        return {0: [(0.1, min(size + 1, length), reward), (0.9, max(size - 1, 0), reward)]}

    scorer = Scorer(td.Model.from_function(queue, length), Criterion(average=True))
    assert scorer.start_values(np.zeros((1, length + 1), int)) == pytest.approx([1e-6 * 8 / 9])


def test_an_end_that_rounding_hides_still_makes_the_average_zero():
    rare = td.Model.from_table({0: {0: [(1.0, 0, 1.0, False), (1e-16, 0, 0.0, True)]}})
    assert Scorer(rare, Criterion(average=True)).start_values(np.zeros((1, 1), int)) == [0]
    cells = np.zeros((30, 30), int)
    cells[0, 0], cells[-1, -1] = 2, 3
    calm = Scorer(td.Grid(cells, noise=1e-14).model, Criterion(average=True))
    assert calm.start_values(np.zeros((1, 900), int)) == [0]


def test_a_way_between_classes_is_found_however_unlikely():
    table = {
        0: {0: [(1.0, 0, 0.0, False), (1e-320, 1, 0.0, False)]},
        1: {0: [(1.0, 1, 1.0, False)]},
    }
    moves, scratch = moves_of(td.Model.from_table(table)), np.empty((2, 2), int)
    assert moves.are_closed([0, 0], np.array([0, 1]), scratch)
    assert not moves.are_closed([0, 0], np.array([1, 1]), scratch)


@pytest.mark.parametrize(
    ("criterion", "reward", "leaving"),
    [(Criterion(), 1e308, 0.1), (Criterion(average=True), 1e-20, 1e-310)],
)
def test_overflow_is_left_to_the_chain(criterion, reward, leaving):
    table = {
        0: {0: [(1 - leaving, 0, reward, False), (leaving, 1, reward, False)]},
        1: {0: [(1.0, 0, reward, not criterion.average)]},
    }
    fronts = dissected_model(td.Model.from_table(table), criterion, np.arange(2), np.inf)
    assert np.isnan(fronts.start_values(np.zeros((1, 2), int))).all()


def test_which_models_go_in_fronts(room, monkeypatch):
    assert Scorer(room.model, Criterion(horizon=5)).quick is None
    moves = np.random.default_rng(0).dirichlet(np.ones(400), (1, 400))
    assert Scorer(td.Model.from_arrays(moves, np.ones((400, 1))), Criterion(0.99)).quick is None
    monkeypatch.setattr(front_layout, "_MOST_ROOM", 1000)
    assert isinstance(Scorer(room.model, Criterion(0.99)).quick, BandedModel)


@pytest.mark.parametrize(
    ("noise", "value"), [(0.01, 0.06542275169184), (3e-5, np.nan), (1e-5, np.nan)], ids=str
)
def test_a_total_is_unknown_once_the_chances_of_its_ends_underflow(noise, value):
    """The value is from elimination in extended precision."""
    rows = ["S" + "." * 59, *["." * 60] * 57, "." * 59 + "G", "." * 58 + "H."]
    model = td.Grid(rows, noise=noise, step_reward=0, hole_reward=0).model
    policy = np.zeros((60, 60), int)
    policy[0] = policy[1::2] = 3
    found = Scorer(model, Criterion()).start_values(policy.reshape(1, -1))
    np.testing.assert_allclose(found, value, 1e-10)
