import base64
import re
from xml.etree import ElementTree

import gymnasium as gym
import pytest

import thorndike as td


def page_of(result, tmp_path):
    td.report(result, tmp_path / "page.html")
    html = (tmp_path / "page.html").read_text()
    images = [base64.b64decode(data).decode() for data in re.findall(r'base64,(.*?)"', html)]
    assert "http://" not in html and "https://" not in html
    return html, re.findall("<h2>(.*?)</h2>", html), images


def test_a_run_on_a_grid(tmp_path):
    run = td.train("warehouse", td.DynaQ(), steps=5000)
    html, titles, _ = page_of(run, tmp_path)
    assert titles == [
        "Learning curve",
        "Gap to optimal",
        "Values, policy and path",
        "Visits",
        "Settings",
    ]
    assert f"{run.optimal_value:.6g}" in html and "planning_steps=10" in html


def test_blackjack_has_hard_and_soft_charts(tmp_path):
    titles = page_of(td.train("Blackjack-v1", td.QLearning(), steps=5000), tmp_path)[1]
    assert {"Policy: hard hands", "Policy: soft hands"} <= set(titles)


@pytest.mark.parametrize(
    "make",
    [
        lambda: td.train("cliff", td.QLearning(gamma=1), steps=1),
        lambda: td.train(gym.make("Taxi-v4", fickle_passenger=True), td.QLearning(), steps=300),
    ],
)
def test_runs_with_little_to_show(tmp_path, make):
    assert "Visits" in page_of(make(), tmp_path)[1]


def test_names_stay_text(tmp_path):
    name = "<script>$x^$\x1b"
    model = td.Model.from_function(lambda s: {name: [(1, name, 1)], "b": [(1, name, 0)]}, name)
    html, titles, images = page_of(td.solve(model, gamma=0.5, against={name: "b"}), tmp_path)
    assert "<script>" not in html and "&lt;script&gt;" in html
    assert titles[:4] == ["Policy", "Values", "What your rule loses", "Convergence"]
    assert "<script>$x^$" in "".join(ElementTree.fromstring(images[0]).itertext())
