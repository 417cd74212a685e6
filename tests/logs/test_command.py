from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def visits(tmp_path):
    """One pill suits those under 50, and the other the rest."""
    generator = np.random.default_rng(0)
    age, pill = generator.uniform(20, 80, 800), generator.choice(["=red", "<b>blue"], 800)
    bill = 10 + 5 * ((age < 50) != (pill == "=red")) + generator.normal(size=800)
    columns = {"Age": age, "Ward": generator.choice(["n", "s"], 800), "Pill": pill, "Bill": bill}
    pd.DataFrame(columns).to_csv(tmp_path / "visits.csv", index=False)
    mapping = "--state age,ward --edges age=50 --action pill --cost bill --ends each-row"
    return "improve", "visits.csv", *mapping.split()


def test_the_written_policy_reads_back_as_a_rule(command, visits):
    found = command(*visits, "--json", "--out", "out")
    assert found["verdict"] == "better"
    assert found["logged_value"] == pytest.approx(12.5, abs=0.3)
    assert found["interval"][0] < 10 < found["interval"][1] < 11
    policy = pd.read_csv("out/policy.csv")
    assert list(policy) == ["state", "action", "probability", "age", "ward"]
    assert policy["action"].tolist() == ["'=red", "'=red", "<b>blue", "<b>blue"]
    scored = command(*visits, "--json", "--evaluate", "out/policy.csv")
    assert scored["estimate"] == pytest.approx(found["estimate"], abs=0.15)
    policy.drop(columns=["state", "probability"]).rename(columns={"action": "Pill"}).to_csv(
        "own.csv"
    )
    assert command(*visits, "--json", "--evaluate", "own.csv") == scored
    policy[["state", "action"]].to_csv("own.csv")
    assert command(*visits, "--json", "--evaluate", "own.csv") == scored
    assert command(*visits, "--json") == found != command(*visits, "--json", "--seed", 1)
    assert "--overwrite" in command(*visits, "--out", "out", code=2).err


def test_terminal_and_page_say_where_and_on_what_assumption(command, visits):
    said, page = command(*visits, "--out", "out").out, Path("out/report.html").read_text()
    for words in "Better: the new policy costs", "advice differs", "more data", "No log can check":
        assert words in said and words in page
    assert "<b>blue" not in page and "&lt;b&gt;blue" in page


def test_one_row_is_not_enough_data(command, write):
    log = write("state,action,reward,terminated\na,x,1,true")
    assert "Not enough data" in command("improve", log, "--out", "out").out
    found = command("improve", log, "--json")
    assert found["logged_value"] == found["estimate"] == 1
    assert np.isfinite(found["interval"]).all()


def test_an_edge_may_have_a_thousands_separator(command, write):
    log = write("income,action,reward\n10000,lend,0\n30000,lend,1\n")
    arguments = "improve", log, "--state", "income", "--ends", "each-row", "--edges"
    command(*arguments, "income=20,000", "--out", "out")
    assert len(set(pd.read_csv("out/policy.csv")["state"])) == 2
    assert "'20,000,50,000'" in command(*arguments, "income=20,000,50,000", code=2).err
