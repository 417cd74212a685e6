from pathlib import Path

import pandas as pd
from pytest import approx


def test_groups_as_arguments(command):
    groups = "Exp: 10A+ | 10AB+ | B?", "Control:", "10C+", "10AB+", "B?"
    result = command("condition", *groups, "--salience", "0.2", "--salience", "C=1,B=0.2", "--json")
    half = (1 - 0.8**10) / 2
    assert [test["response"] for test in result["tests"]] == approx([0.9**10 * half, half])
    assert result["final"]["Control"]["C"] == approx(1 - 0.5**10)
    assert result["design"]["Control"] == "10C+ | 10AB+ | 1B?" and len(result["trials"]) == 42
    assert "0.0534" in command("condition", groups[0]).out


def test_files_are_written_once_and_names_stay_text(command, write):
    design = write("group,train,test\n=<b>$x$,3A+/3B-,A?/B?\n")
    timed = "--model", "td", "--timing", "A=0-10", "--timing", "US=15", "--set", "trial_steps=40"
    command("condition", design, *timed, "--out", "out")
    steps = pd.read_csv("out/steps.csv")
    assert len(steps) == 8 * 40 and steps["step"][steps["error"].idxmax()] == 15
    assert set(steps["group"]) == {"'=<b>$x$"}
    page = Path("out/report.html").read_text()
    assert page.count("<img") == 6 and "<b>" not in page
    assert "--overwrite" in command("condition", "A+", "--out", "out", code=2).err
    command("condition", "A+", "--out", "out", "--overwrite")
    assert pd.read_csv("out/strengths.csv")["strength"].tolist() == approx([0, 0.2])
    assert not Path("out/steps.csv").exists()


def test_mistakes_are_named(command):
    assert "Cannot read lost.csv" in command("condition", "lost.csv", code=2).err
    assert "Name the stimulus" in command("condition", "A+", "--timing", "0-5", code=2).err
    assert "model td" in command("condition", "A+", "--representation", "presence", code=2).err


def test_a_flag_does_not_silently_replace_a_setting(command):
    arguments = "condition", "10AB+", "--set", "salience=0.1", "--salience", "A=0.2"
    assert "salience is given twice" in command(*arguments, code=2).err
