import io
import json

import numpy as np
import pandas as pd
import pytest

import thorndike as td
from thorndike.logs.reading import read_log

FULL = """episode,state,action,reward,next_state,terminated
1,well,wait,1,ill,false
1,ill,treat,-2.5,gone,true
2,ill,wait,0,ill,false
2,ill,treat,-1,well,false
3,ill,treat,3,gone,true
"""
EPISODES = [
    [("well", "wait", 1, "ill"), ("ill", "treat", -2.5, None)],
    [("ill", "wait", 0, "ill"), ("ill", "treat", -1, "well")],
    [("ill", "treat", 3, None)],
]


def frame(text=FULL):
    return pd.read_csv(io.StringIO(text))


def episodes_of(source, bins=None, ends=None, **columns):
    """Steps by name. The next state of one that terminates is None."""
    log, _ = read_log(source, columns, bins, ends)
    steps = [
        (log.states[s], log.actions[a], r, None if over else log.states[n])
        for s, a, r, n, over in zip(
            log.state, log.action, log.reward, log.next_state, log.terminated, strict=True
        )
    ]
    return [steps[first : last + 1] for first, last in zip(log.first_row, log.last_row)]  # noqa: B905


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_every_format_reads_alike(suffix, tmp_path):
    path = tmp_path / f"log.{suffix}"
    if suffix == "jsonl":
        path.write_text("\n".join(map(json.dumps, frame().to_dict("records"))))
    else:
        getattr(frame(), "to_" + suffix.replace("xlsx", "excel"))(path, index=False)
    assert episodes_of(path) == episodes_of(frame()) == EPISODES


@pytest.mark.parametrize("dropped", ["episode", "terminated", ["episode", "terminated"]])
def test_episodes_and_ends_follow_from_the_chain_of_states(dropped):
    assert episodes_of(frame().drop(columns=dropped)) == EPISODES


def test_next_states_follow_from_the_order():
    read = episodes_of(frame().drop(columns="next_state"))
    assert [read[0], read[2]] == [EPISODES[0], EPISODES[2]]
    assert read[1][0] == EPISODES[1][0]
    assert read[1][1] == ("ill", "treat", -1, "(not logged)")  # Cut off, and so not terminated.


def test_a_cut_off_row_goes_on_as_its_like_does():
    log = frame("episode,state,action,reward,terminated\n1,a,x,0,0\n1,b,x,1,1\n2,a,x,0,0")
    result = td.improve(log, gamma=0.5, evaluate="random")
    assert result.logged_value == result.estimate == pytest.approx(0.5)


@pytest.mark.parametrize("method", ["cautious", "fit-and-solve"])
def test_rows_without_a_next_state_leak_no_luck(method):
    """Actions do nothing, and half of the states earn 1, so every policy is worth 5."""
    state, action = np.random.default_rng(0).integers([[100], [4]], size=(2, 12_000))
    columns = {"episode": np.arange(12_000) // 2, "state": state, "action": action}
    log = pd.DataFrame(columns | {"reward": state % 2, "terminated": False})
    result = td.improve(log, gamma=0.9, method=method)
    assert result.verdict != "better"
    assert result.interval[0] < 5 < result.interval[1] < 5.6


def test_headings_match_in_any_case_or_by_mapping():
    assert episodes_of(frame().rename(columns=lambda name: name.upper())) == EPISODES
    names = {"episode": "Patient", "state": "step", "action": "Drug", "reward": "profit"}
    renamed = frame().rename(columns=names | {"next_state": "Next step"}).assign(reward=99)
    assert episodes_of(renamed, **names) == EPISODES


@pytest.mark.parametrize("steps", [[0, 1, 9, 10, 0], [f"2024-01-0{d}" for d in (1, 2, 3, 9, 1)]])
def test_a_step_column_orders_interleaved_rows(steps):
    shuffled = frame().assign(when=steps).iloc[[1, 3, 0, 4, 2]]
    assert episodes_of(shuffled, step="when") == EPISODES


@pytest.mark.parametrize("style", ["%Y-%m-%d", "%d.%m.%Y", "%b %d, %Y %I:%M %p", "%Y-%m-%dT%H:%MZ"])
def test_dates_order_a_log_that_has_the_newest_first(style):
    dates = pd.date_range("2024-01-30", periods=5).strftime(style)
    log = frame().drop(columns="next_state").assign(Date=dates)
    assert episodes_of(log[::-1])[::-1] == episodes_of(log)
    assert td.improve(log[::-1]).log.notes == ("The rows were put in order of Date.",)
    run = log.drop(columns=["episode", "terminated"])
    assert episodes_of(run[::-1], ends="cut-off") == episodes_of(run, ends="cut-off")


def test_dates_that_contradict_the_order_but_may_mean_something_else_are_asked_about():
    log = frame().drop(columns=["next_state", "terminated"]).assign(episode=[1, 1, 1, 2, 2])
    dates = pd.date_range("2024-01-30", periods=5)
    assert episodes_of(log.assign(Born="01/02/1980", T=[3, 1, 2, 5, 4])) == episodes_of(log)
    serial = log.assign(visit_date=range(45000, 45005), episode=["1", "\uff11", "1", "2", "2"])
    assert episodes_of(serial[::-1], step="visit_date")[::-1] == episodes_of(log)
    due = dates[[1, 0, 2, 4, 3]]
    assert episodes_of(log.assign(Due=due, Seen=dates)) == episodes_of(log)
    assert episodes_of(log.assign(wait_time=[3, 1, 2, 5, 4])) == episodes_of(log)
    doubtful = {
        "Due": due,
        "Promised": dates[::-1],
        "day": [2, 1, 0, 1, 0],
        "week": [2, 1, 3, 2, 1],
    }
    doubtful |= {"event_time": [9, 8, 7, 6, 5], "time": [f"{h}:30" for h in range(12, 7, -1)]}
    for name, column in doubtful.items():
        with pytest.raises(td.InputError, match=f"--step '{name}'"):
            td.improve(log.assign(**{name: column}))


def test_the_newest_episode_may_come_first_with_its_rows_in_order():
    log = frame().drop(columns="episode")[:4].assign(terminated=[False, True] * 2)
    dated = log.assign(date=["2024-01-02"] * 2 + ["2024-01-01"] * 2)
    for lacking in [], ["next_state"], ["terminated"]:
        assert episodes_of(dated.drop(columns=lacking)) == episodes_of(log.drop(columns=lacking))


def test_steps_alone_part_episodes_from_either_end_but_not_interleaved_ones():
    log = frame().drop(columns=["episode", "next_state"]).assign(step=[0, 1, 0, 1, 0])
    longer = pd.concat([log[:4].assign(step=range(4), terminated=False), log])
    for whole in log[:4], longer, longer.drop(columns="terminated"):
        assert episodes_of(whole[::-1]) == episodes_of(whole)
    with pytest.raises(td.InputError, match=r"step is 1, which neither.*--episode"):
        td.improve(log.iloc[[0, 2, 3, 1]])


def test_dates_that_leave_the_order_open_are_not_guessed():
    log = frame().drop(columns=["next_state", "terminated"])[:2]
    log["date"] = ["01/02/24", "02/01/24"]
    with pytest.raises(td.InputError, match="--dates"):
        td.improve(log)
    with pytest.raises(td.InputError, match="latest date first"):
        td.improve(log.iloc[[0, 1, 1]].drop(columns="episode"), dates="dmy", ends="cut-off")
    assert td.improve(log, dates="mdy").log.reward.tolist() == [1, -2.5]
    assert td.improve(log, dates="dmy").log.reward.tolist() == [-2.5, 1]


@pytest.mark.parametrize("heading", ["state", "obs", "seen"])
def test_a_state_may_be_a_list(heading, write):
    steps = [([0.5, 1], [2.5, 1], False), ([2.5, 1], None, True)]
    rows = [
        {heading: now, "action": 0, "reward": 1, f"next_{heading}": then, "done": done}
        for now, then, done in steps
    ]
    low, high = ("under 2", 1), ("2 and over", 1)
    options = {"bins": {f"{heading}_0": [2]}} | ({"state": heading} if heading == "seen" else {})
    for log in pd.DataFrame(rows), write("\ufeff" + "\r\n".join(map(json.dumps, rows)), "l.jsonl"):
        assert episodes_of(log, **options) == [[(low, 0, 1, high), (high, 0, 1, None)]]


def test_json_lines_may_hold_nan_and_mixed_types(write):
    log = frame("episode,state,action,reward,done\n1,a,x,1,0\n1,b,,,1")
    text = "\n".join(map(json.dumps, log.to_dict("records")))
    assert episodes_of(write(text, "log.jsonl")) == [[("a", "x", 1, None)]]
    assert episodes_of(write(text.replace('"b"', "2"), "log.jsonl")) == [[("a", "x", 1, None)]]
    with pytest.raises(td.InputError, match="line 3"):
        td.improve(write(text.replace("\n", "\n\n?"), "log.jsonl"))


def test_names_that_differ_only_in_case_are_pointed_out():
    (note,) = td.improve(frame(FULL.replace("3,ill,treat", "3,ill,Treat"))).log.notes
    assert "action has both 'Treat' and 'treat'" in note


def test_unknown_headings_are_listed_with_the_flags_that_map_them(write):
    for log in write("Visits\nWho,Drug,Bill\n1,a,2"), frame("Who,Drug,Bill\n1,a,2"):
        with pytest.raises(td.InputError, match=r"columns Who, Drug, Bill\. .*--state"):
            td.improve(log)


def test_a_parquet_file_is_measured_before_it_is_read(tmp_path, monkeypatch):
    frame().to_parquet(tmp_path / "log.parquet")
    monkeypatch.setattr("thorndike.logs.sources.MOST_CELLS", 29)
    with pytest.raises(td.InputError, match="over 29 cells"):
        td.improve(tmp_path / "log.parquet")


def test_a_last_row_may_hold_only_the_final_state():
    log = "episode,state,action,reward,done\n1,a,x,1,0\n1,b,,,1\n2,a,x,2,0\n2,a,,,0"
    expected = [[("a", "x", 1, None)], [("a", "x", 2, "a")]]
    assert episodes_of(frame(log)) == episodes_of(frame(log).drop(columns="episode")) == expected


def test_done_with_truncated_is_no_termination():
    log = "state,action,reward,next_state,done,truncated\na,x,1,a,1,1\na,x,2,b,1,0"
    assert episodes_of(frame(log)) == [[("a", "x", 1, "a")], [("a", "x", 2, None)]]


def test_episodes_that_pile_up_at_a_length_are_cut_off():
    lengths = [4] * 6 + [2, 3]
    log = pd.DataFrame({"episode": np.repeat(range(8), lengths), "state": 0, "action": 0})
    log["reward"] = 1

    def terminated(**options):
        return [episode[-1][-1] is None for episode in episodes_of(log, **options)]

    assert terminated() == [False] * 6 + [True] * 2
    assert all(terminated(ends="terminated")) and not any(terminated(ends="cut-off"))
    assert len(terminated(ends="each-row")) == 29


@pytest.mark.parametrize("columns", [["done", "next_state"], ["done"], []])
def test_a_time_limit_is_no_end_and_hides_none(columns):
    """Each step earns 1 and ends with chance 1/2, for a total of 2. Time runs out after two."""
    log = pd.DataFrame({"episode": [0, 1, 2, 2, 3, 3], "done": [1, 1, 0, 1, 0, 1]})
    log["next_state"] = ["end", "end", "a", "end", "a", "a"]
    log = pd.concat(log.assign(episode=log["episode"] + 4 * copy) for copy in range(10))
    log = log[["episode", *columns]].assign(state="a", action="x", reward=1)
    result = td.improve(log, gamma=1, evaluate="random")
    assert (result.logged_value, result.estimate) == pytest.approx((2, 2))
    assert "cut off" in result.log.notes[0]
    assert td.improve(log, gamma=1, ends="terminated").logged_value == 1.5


def test_rows_out_of_order_do_not_pass_unnoticed():
    with pytest.raises(td.InputError, match=r"ends its episode.*--step"):
        td.improve(frame().drop(columns="next_state")[::-1])
    assert "out of order" in td.improve(frame().drop(columns="episode")[::-1]).log.notes[0]


def test_a_word_for_the_end_leaves_numbered_states_as_numbers():
    log = frame("state,action,reward,next_state,terminated\n1,x,0,2,0\n2,x,1,end,1")
    assert list(td.improve(log).policy) == [1, 2]
    assert list(td.improve(log, bins={"state": [2]}).policy) == ["under 2", "2 and over"]


def test_states_span_columns_and_numbers_fall_in_bins():
    log = pd.DataFrame({"Age": [20, 40, 64.9, 65], "sex": list("fmmf"), "action": 0, "reward": 0})

    def states(bins):
        return [e[0][0] for e in episodes_of(log, bins, "each-row", state=["age", "sex"])]

    by_edges = ["under 40", "40 to 65", "40 to 65", "65 and over"]
    assert states({"AGE": [65, 40]}) == list(zip(by_edges, "fmmf", strict=True))
    assert [age for age, _ in states(2)] == ["under 64.9"] * 2 + ["64.9 and over"] * 2


def test_a_mostly_zero_column_keeps_two_bins():
    log = pd.DataFrame({"state": [0] * 20 + [1, 2, 3], "action": 0, "reward": 0})
    assert {e[0][0] for e in episodes_of(log, 2, "each-row")} == {"under 1", "1 and over"}


@pytest.mark.parametrize(
    ("old", "new", "options", "complaint"),
    [
        ("-2.5", "lots", {}, "line 3: reward is 'lots'"),
        ("-2.5", "", {}, "line 3: reward is missing"),
        ("-2.5", "inf", {}, "line 3: reward is 'inf'"),
        ("-2.5", "1e200", {}, "Scale the rewards"),
        ("1,well,wait", "1,well,", {}, "line 2: action is missing"),
        ("3,ill,treat", "3,ill,", {}, "line 6 has a reward but no action"),
        ("1,well,", "1,,", {}, "line 2: state is missing"),
        ("1,ill,false", "1,well,false", {}, "line 2 leads to 'well', but .* 'ill' on line 3"),
        ("action", "drug", {}, "no column 'action'.*--action"),
        ("true", "maybe", {}, "line 3: terminated is 'maybe'"),
        ("true", "false", {"gamma": 1}, "gamma below 1"),
        ("", "", {"action": "acton"}, "no column 'acton'"),
        ("", "", {"acton": "action"}, "Did you mean 'action'"),
        ("", "", {"step": "next_state"}, "line 2: next_state is 'ill'"),
        ("", "", {"bins": {"state": 3}}, "line 2: state is 'well'"),
        ("", "", {"bins": {"age": 3}}, "bins names 'age'"),
        ("", "", {"bins": 1}, "bins must be"),
        ("", "", {"ends": "cut-off"}, "says which episodes terminate"),
        ("", "", {"method": "best"}, "method must be"),
        ("", "", {"method": "q-learning", "evaluate": "random"}, "Drop method"),
        ("episode", "probability", {}, "line 4: probability is '2'"),
        ("", "", {"evaluate": 5}, "evaluate is a dict"),
        ("episode", "cost", {}, "both a reward and a cost"),
    ],
)
def test_bad_input_names_the_place(old, new, options, complaint, write):
    with pytest.raises(td.InputError, match=complaint):
        td.improve(write(FULL.replace(old, new)), **options)


def test_unreadable_sources_are_refused(write):
    for source in write("{", "log.jsonl"), write("x", "log.parquet"), "absent.parquet", 7:
        with pytest.raises(td.InputError):
            td.improve(source)
    with pytest.raises(td.InputError, match="how its rows follow"):
        td.improve(frame()[["state", "action", "reward"]])


def test_the_log_of_a_training_run_reads_back(tmp_path):
    run = td.train("FrozenLake-v1", td.QLearning(), episodes=300, log=tmp_path / "log.csv")
    log, _ = read_log(tmp_path / "log.csv", {})
    assert (log.episodes, len(log.state)) == (300, run.steps)
    assert log.by_episode(log.reward).tolist() == run.returns.tolist()
    assert log.probability[0] == 0.25


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_minari_datasets(tmp_path, monkeypatch):
    minari = pytest.importorskip("minari")
    from gymnasium.spaces import Discrete, Tuple
    from minari.data_collector import EpisodeBuffer

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    buffers = [
        EpisodeBuffer(
            observations=([0, 1, 2], [1, 1, 0]),
            actions=[1, 0],
            rewards=[0.5, 2.0],
            terminations=[False, ends],
            truncations=[False, not ends],
        )
        for ends in (True, False)
    ]
    spaces = {"observation_space": Tuple([Discrete(3)] * 2), "action_space": Discrete(2)}
    dataset = minari.create_dataset_from_buffers("tiny/log-v0", buffers, **spaces)
    first = ((0, 1), 1, 0.5, (1, 1))
    expected = [[first, ((1, 1), 0, 2, None)], [first, ((1, 1), 0, 2, (2, 0))]]
    assert episodes_of(dataset) == episodes_of("minari:tiny/log-v0") == expected
    with pytest.raises(td.InputError, match="no local Minari dataset"):
        td.improve("minari:tiny/other-v0")
    (tmp_path / "tiny/log-v0/data/metadata.json").unlink()
    with pytest.raises(td.InputError, match="Minari cannot open"):
        td.improve("minari:tiny/log-v0")
