import subprocess
import sys
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import pytest

import thorndike as td
from thorndike.api.agents import as_agent
from thorndike.cli.agent_options import chosen_agent
from thorndike.problems import gym_face


def test_a_problems_usual_agent_keeps_its_settings_when_named_or_changed():
    channels = td.problem("channels")
    usual = as_agent(None, channels)
    assert usual != td.AfterstateTD() and as_agent("afterstate-td", channels) == usual
    assert usual.with_gamma(0.5).gamma == 0.5
    changed = chosen_agent(channels, None, {"alpha": 0.25})
    assert (changed.alpha, changed.gamma, changed.beta) == (0.25, usual.gamma, usual.beta)
    assert chosen_agent(td.problem("lake"), None, {"alpha": 0.25}) == td.QLearning(alpha=0.25)


def test_durations_pass_through_a_wrapped_environment(monkeypatch):
    monkeypatch.setattr(gym_face, "compiled", lambda step, *_: np.errstate(over="ignore")(step))

    @td.part
    class Slow(NamedTuple):
        num_states: int = 1
        num_actions: int = 2

        def reset(self, random):
            return 0

        def step(self, state, action, random):
            return 0, 1.0, False, False, 2.0

    run = td.train(gym.Wrapper(td.env(Slow())), td.QLearning(alpha=1, gamma=0.5), steps=200)
    assert run.q.max() == pytest.approx(1 / (1 - 0.5**2))


def test_an_option_called_self_is_refused(command):
    assert "no option 'self'" in command("solve", "lake", "-o", "self=1", "--gamma", 1, code=2).err


def test_usual_agents_are_known_to_a_fresh_process():
    """Here other tests have imported every setting already."""
    code = (
        "from thorndike.api import agents, problems\n"
        "for name in 'elevators', 'channels', 'retailer':\n"
        "    print(agents.as_agent(None, problems.problem(name)).name)"
    )
    names = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert names == ["n-step-sarsa", "afterstate-td", "afterstate-td"]


def test_a_fresh_process_knows_a_saved_agents_settings_before_their_problem():
    text = td.problem("elevators").usual_agent
    code = f"from thorndike.experiments.scores import *\nprint(written_agent({text!r}).name)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "n-step-sarsa\n"
