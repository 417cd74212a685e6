"""Learners with models: updates by hand, identities, and convergence to the exact solution."""

import gymnasium as gym
import numpy as np
import pytest
from pytest import approx
from support.by_hand import Lesson

import thorndike as td
from thorndike.agents.priority_queue import new_priority_queue
from thorndike.engine.random import seeded

END, CUT = (True, False), (False, True)
PLANNERS = {
    "dyna-q-plus": td.DynaQPlus(alpha=0.002, epsilon=1, kappa=1e-5),
    "prioritized-sweeping": td.PrioritizedSweeping(epsilon=1),
    "model-based": td.ModelBased(epsilon=1),
    "optimistic-planner": td.OptimisticPlanner(),
}
EXACT = [td.PrioritizedSweeping, td.ModelBased, td.OptimisticPlanner]
every_planner = pytest.mark.parametrize("agent", PLANNERS.values(), ids=PLANNERS)
exact_planners = pytest.mark.parametrize("kind", EXACT)
ROWS = ["S..H.", ".#...", "..#.G"]


def grid(**options):
    return td.Grid(ROWS, **{"hole_reward": -5, "goal_reward": 5, "time_limit": 30} | options)


@exact_planners
def test_values_are_expectations_over_counted_outcomes(kind):
    lesson = Lesson(kind(gamma=0.5))
    lesson.step(0, 0, 2, 1), lesson.step(0, 0, 4, 1), lesson.step(0, 0, 9, 1, *END)
    lesson.step(1, 1, 6, 2, *END)
    assert lesson.table[1, 1] == approx(6)
    assert lesson.table[0, 0] == approx((2 + 4 + 9) / 3 + 2 / 3 * 0.5 * 6)


@exact_planners
@pytest.mark.parametrize("duration", [0, 0.5, 3])
def test_a_cut_off_step_is_discounted_by_its_duration(kind, duration):
    lesson = Lesson(kind(gamma=0.5))
    lesson.step(0, 0, 1, 1, *CUT, duration=duration)
    lesson.step(1, 0, 2, 2), lesson.step(2, 0, 12, 0, *END)
    assert lesson.table[0, 0] == approx(1 + 0.5**duration * (2 + 0.5 * 12))


@pytest.mark.parametrize("kind", EXACT[1:])
def test_the_best_guess_is_not_drawn_to_the_unknown(kind):
    lesson = Lesson(kind(gamma=0.5))
    lesson.step(0, 1, -4, 1), lesson.step(0, 1, -4, 1)
    assert lesson.table[0].argmax() == 1
    assert lesson.table[0, 1] == approx(-4 + 0.5 * -8)  # State 1 is taken to go on losing 4.


@pytest.mark.parametrize("kind", [td.OptimisticPlanner, td.ModelBased])
def test_a_half_learned_loop_has_a_finite_value_at_gamma_1(kind):
    lesson = Lesson(kind(gamma=1))
    lesson.step(0, 0, -1, 0), lesson.step(1, 0, 1, 1)
    assert -np.inf < lesson.table[0, 0] < -1e6 and 1e6 < lesson.table[1, 0] < np.inf


def test_hopes_mix_the_visits_with_an_imagined_one():
    lesson = Lesson(td.OptimisticPlanner(gamma=0.5, optimism=1, planning=0))
    lesson.step(0, 0, 3, 1)  # Repeating 3 is worth 6, so the prize is 24. Half an episode is over.
    hopes = lesson.learner.hopes.table()
    assert hopes[0].tolist() == approx([(3 / 24 + 0.5 * 1 + 0.5) / (1 + 0.5), 1])
    lesson.step(0, 0, -8, 2, *END)
    prize, imagined = 4 * 8 * np.sqrt(2), 1.5 / 2
    assert hopes[0, 0] == approx(((3 - 8) / prize + 0.5 * 1 + imagined) / (2 + imagined))
    assert lesson.start(0) == 1


def test_sweeping_takes_the_largest_change_first():
    lesson = Lesson(td.PrioritizedSweeping(gamma=0.5, planning_steps=1), states=6)
    for state, reached in [(0, 1), (1, 2), (3, 4), (4, 5)]:
        lesson.step(state, 0, 0, reached)
    lesson.step(2, 0, 8, 0, *END)
    assert lesson.table[:, 0].tolist() == [0, 4, 8, 0, 0, 0]
    lesson.step(5, 0, 80, 0, *END), lesson.step(5, 0, 80, 0, *END)
    assert lesson.table[:, 0].tolist() == [0, 4, 8, 20, 40, 80]
    lesson.step(5, 0, 80, 0, *END)
    assert lesson.table[0, 0] == 2


def test_the_queue_agrees_with_a_plain_search():
    queue, urgency, random = new_priority_queue(30, 0.5), np.zeros(30), np.random.default_rng(0)
    for _ in range(2000):
        state, amount = random.integers(30), random.random()
        queue.urge(state, amount)
        urgency[state] += amount
        while random.random() < 0.4 and urgency.max() > 0.5:
            assert queue.pop() == urgency.argmax()
            urgency[urgency.argmax()] = 0
        assert queue.is_empty() == (urgency.max() <= 0.5)


def test_the_plan_changes_only_at_a_solve_and_counts_on_legal_untried_actions():
    agent = td.ModelBased(gamma=0.5, initial=10, interval=3)
    lesson = Lesson(agent, legal=[[1, 1], [1, 1], [1, 0]])
    lesson.step(0, 0, 1, 1), lesson.step(1, 0, 2, 2)
    assert (lesson.learner.plan.cells == 10).all()
    lesson.step(2, 0, 4, 0, *END)
    assert lesson.learner.plan.table()[:, 0] == approx([1 + 0.5 * 10, 2 + 0.5 * 4, 4])


@pytest.mark.parametrize(("model", "reward"), [("counts", 3), ("latest", 4)])
def test_dyna_q_plus_adds_a_bonus_for_the_wait(model, reward):
    agent = td.DynaQPlus(gamma=0.5, kappa=0.25, planning_steps=0, model=model)
    lesson, random = Lesson(agent, legal=[[1, 1], [1, 0], [1, 1]]), seeded(0, "test")
    lesson.step(0, 0, 2, 1), lesson.step(0, 0, 4, 1)
    for _ in range(7):
        lesson.step(1, 0, 5, 2, *END)
    with np.errstate(over="ignore"):
        drawn = {lesson.learner.model.sample(random) for _ in range(50)}
    assert drawn == {(0, 0, reward, 0.5, 1), (0, 1, 0, 0.5, 0), (1, 0, 5, 0, 2)}
    bonuses = [lesson.learner.model.bonus(*pair) for pair in [(0, 0), (0, 1), (1, 0)]]
    assert bonuses == [0.25 * np.sqrt(7), 0.25 * 3, 0]


def test_dyna_q_plus_acts_on_its_bonuses_but_reports_values_without_them():
    lesson = Lesson(td.DynaQPlus(alpha=1, epsilon=0, kappa=1, planning_steps=20))
    lesson.step(0, 0, 1, 1, *END)
    for _ in range(9):
        lesson.step(0, 1, 2, 1, *END)
    assert lesson.table[0].tolist() == [1, 2] and lesson.start(0) == 0


def test_dyna_q_plus_without_planning_is_q_learning():
    ours, plain = (
        td.train(grid(), agent, steps=3000)
        for agent in (td.DynaQPlus(planning_steps=0), td.QLearning())
    )
    assert (ours.q == plain.q).all() and (ours.returns == plain.returns).all()


def test_sweeping_without_planning_or_noise_is_q_learning_with_whole_steps():
    agents = td.PrioritizedSweeping(planning_steps=0, epsilon=1), td.QLearning(alpha=1, epsilon=1)
    ours, plain = (td.train(grid(noise=0), agent, steps=300) for agent in agents)
    assert ours.q == approx(plain.q, rel=1e-12)


@exact_planners
def test_the_values_are_those_of_the_learned_model(kind):
    run = td.train(grid(), kind(gamma=0.9), steps=20_000)
    solved = td.solve(run.learned_model, gamma=0.9)
    on_the_way = np.flatnonzero(run.visits > 100)
    assert run.q.max(axis=1)[on_the_way] == approx([solved.values[s] for s in on_the_way], abs=1e-3)


@pytest.mark.parametrize("gamma", [0.9, 1])
def test_value_and_policy_iteration_agree(gamma):
    first, second = (
        td.train(grid(), td.ModelBased(gamma=gamma, method=method, epsilon=1), steps=3000).q
        for method in ("value-iteration", "policy-iteration")
    )
    assert first == approx(second, abs=1e-5)


@every_planner
@pytest.mark.parametrize("gamma", [0.9, 1])
def test_convergence_to_the_exact_solution(agent, gamma):
    run = td.train(grid(), agent, gamma=gamma, steps=10**6)
    assert run.shares[-1] > 0.98  # The second-best route is within 2%.
    assert run.q[0].max() == approx(run.optimal_value, abs=0.1)


@every_planner
def test_saving_and_resuming_change_nothing(agent, tmp_path):
    lake = td.problem("lake", size=12)  # Large enough that the model must grow.
    td.train(lake, agent, steps=1234, seed=3).save(tmp_path / "part.run", score=False)
    resumed = td.train(lake, steps=9000, resume=tmp_path / "part.run")
    whole = td.train(lake, agent, steps=9000, seed=3)
    assert resumed.checkpoint.arrays.keys() == whole.checkpoint.arrays.keys()
    for path, array in whole.checkpoint.arrays.items():
        if path.startswith("agent."):
            assert np.array_equal(array, resumed.checkpoint.arrays[path]), path


@pytest.mark.parametrize("agent", [td.DynaQPlus(alpha=1, kappa=0), *(kind() for kind in EXACT)])
def test_illegal_actions_are_never_taken(agent):
    lesson = Lesson(agent, legal=[[0, 1, 1], [1, 0, 0]])
    for _ in range(60):
        action = lesson.start(0)
        assert action in (1, 2) and lesson.step(0, action, -action, 1) == 0
        lesson.step(1, 0, -5, 0, *END)
    assert lesson.table[0, 1] == approx(-1 - 0.99 * 5)


def test_dyna_q_plus_finds_a_shortcut_that_opens_late():
    def finds(kappa):
        agent = td.DynaQPlus(alpha=1, gamma=0.5, epsilon=0, kappa=kappa, model="latest")
        lesson, paid = Lesson(agent, [[9, 9]]), 0
        for step in range(300):
            action = lesson.start(0)
            paid = 2 * (step > 50) if action else 1
            lesson.step(0, action, paid, 0, *END)
        return paid == 2

    assert finds(0.1) and not finds(0)


def test_reading_values_as_it_goes_changes_no_action(uncompiled):
    def actions(reads):
        env, taken = gym.make("FrozenLake-v1"), []
        stepper = td.Stepper(td.OptimisticPlanner(planning=20), 16, 4, seed=0)
        action = stepper.start(env.reset(seed=0)[0])
        for step in range(1000):
            taken.append(action)
            if (action := stepper.step(*env.step(action)[:4])) is None:
                action = stepper.start(env.reset()[0])
            if reads and step % 20 == 0:
                stepper.greedy(0)
        return taken, stepper.q.tolist()

    assert actions(reads=True) == actions(reads=False)


def test_the_default_learns_from_a_python_environment():
    run = td.train(gym.wrappers.TransformReward(gym.make("FrozenLake-v1"), abs), steps=20_000)
    assert td.evaluate("FrozenLake-v1", run.policy, gamma=0.99).start_value > 0.5


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: td.OptimisticPlanner(optimism=0), "optimism must be a number above 0"),
        (lambda: td.ModelBased(method="magic"), "method must be"),
        (lambda: td.PrioritizedSweeping(epsilon=0.5, exploration=td.Softmax()), "not both"),
        (lambda: td.DynaQPlus(kappa=-1), "kappa must be"),
    ],
)
def test_bad_options_are_refused(make, message):
    with pytest.raises(td.InputError, match=message):
        make()


def test_a_learned_model_keeps_its_costs():
    run = td.train("machine-replacement", steps=20_000)
    solved = td.solve(run.learned_model, gamma=0.99)
    assert solved.start_value == pytest.approx(run.optimal_value, rel=0.05)
