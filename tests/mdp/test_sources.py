import enum
import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import thorndike as td

CLEAN = """state,action,next_state,probability,cost
new,keep,new,0.75,10.5
new,keep,worn,0.25,10.5
worn,keep,worn,1,1200
worn,replace,new,1,1500.25
"""
NEW = (10.5 + 0.5 * 0.25 * 1500.25) / (1 - 0.5 * 0.75 - 0.25 * 0.25)
VALUES = {"new": NEW, "worn": 1500.25 + 0.5 * NEW}


def values_of(source):
    return dict(td.solve(source, gamma=0.5).values)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Machine model, 2026\n\n" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1500", "1.500").replace("1200", "1.200"),
        CLEAN.replace(",", "\t").replace("0.75", "75%").replace("\t0.25", "\t25 %"),
        CLEAN.replace("0.75", "3/4").replace("1200", '"$1,200"'),
        CLEAN.replace(
            "state,action,next_state,probability,cost", "State, ACTION ,Next State,Prob,Cost ($)"
        ),
        CLEAN.replace("\n", ",,\n").replace("worn,k", " worn ,k"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(write, text, encoding):
    assert values_of(write(text, encoding=encoding)) == pytest.approx(VALUES)


def test_workbooks_and_data_frames(tmp_path):
    frame = pd.read_csv(io.StringIO(CLEAN))
    with pd.ExcelWriter(tmp_path / "model.xlsx") as book:
        pd.DataFrame({"Notes": ["none"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Model", startrow=3, startcol=1, index=False)
    assert values_of(tmp_path / "model.xlsx") == pytest.approx(VALUES) == values_of(frame)


def test_a_rule_on_another_sheet_of_the_model(tmp_path):
    rule = pd.DataFrame({"State": ["Worn"], "Action": ["Keep"]})
    with pd.ExcelWriter(path := tmp_path / "both.xlsx") as book:
        pd.read_csv(io.StringIO(CLEAN)).to_excel(book, sheet_name="Model", index=False)
        rule.to_excel(book, sheet_name="Rule", index=False)
    assert td.evaluate(path, path, gamma=0.5).values["worn"] == pytest.approx(2400)


def test_other_starts_are_no_slips(write):
    starts = "worn 2,sell,new,1,0\nwarm,keep,new,1,0\nboxed,open,new,1,0\nworm,keep,new,1,0"
    rooms = "\nroom a,west,room b,1,0\nroom b,east,room a,1,0\nroom c,north,room a,1,0"
    assert len(values_of(write(CLEAN + starts + rooms))) == 9


def test_names_survive(write):
    path = write(CLEAN.replace("new", "NA").replace("worn", "usé"), encoding="cp1252")
    assert list(values_of(path)) == ["NA", "usé"]
    assert list(values_of(write(CLEAN.replace("new", "7").replace("worn", "3")))) == [7, 3]


def test_terminated_rows_need_no_rows_of_their_own(write):
    text = (
        "state,action,next_state,probability,reward,terminated\na,go,a,0.5,1,\na,go,end,0.5,3,TRUE"
    )
    best = td.solve(write(text), gamma=1)
    assert dict(best.values) == pytest.approx({"a": 4, "end": 0}) and best.policy["end"] is None


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "0.75",
            "0.65",
            r"line 2: state 'new', action 'keep': the probabilities \(0.65, 0.25\) add up to 0.9,",
        ),
        (",0.25", ",-0.25", "line 3: state 'new', action 'keep': the probability is -0.25"),
        ("1200", "", "line 4: state 'worn', action 'keep': the cost is missing"),
        ("1200", "lots", "line 4: .* the cost is 'lots', not a finite number"),
        ("0.25,", "2027-01-04 00:00:00,", "takes 1/3 for a date"),
        ("worn,replace", "Worn,replace", "line 5: nothing leads to .*'Worn'. Did you mean 'worn'"),
        ("worn,replace", "wron,replace", "line 5: nothing leads to .*'wron'. Did you mean 'worn'"),
        ("cost\n", "cost\nNew,sell,new,1,0\n", "line 2: nothing leads to .*'New'"),
        ("worn,replace", "worn,#REF!", "line 5: action is #REF!"),
        ("1200", "1,200", "line 4 has more cells than the header"),
        (
            "replace,new",
            "replace,nwe",
            "line 5: .*'nwe' has no rows of its own. Did you mean 'new'",
        ),
        ("worn,replace", "worn,", "line 5: action is missing"),
        ("probability", "probabilty", "no column 'probability'. Did you mean 'probabilty'"),
        ("action", "State", "two columns for state"),
    ],
)
def test_errors_name_the_line_state_and_action(write, old, new, message):
    with pytest.raises(td.InputError, match=message):
        values_of(write(CLEAN.replace(old, new)))


def test_an_ambiguous_number_is_not_guessed(write):
    with pytest.raises(td.InputError, match=r"line 2: '1.200' could be 1.2 or 1200"):
        values_of(write("state;action;next_state;probability;cost\na;go;a;1;1.200"))


MOVES = np.array([[[0.75, 0.25], [0, 1]], [[0, 0], [1, 0]]])
COSTS = np.array([[10.5, np.inf], [1200, 1500.25]])


@pytest.mark.parametrize(
    "moves", [MOVES, MOVES.tolist(), [sparse.coo_matrix(matrix) for matrix in MOVES]]
)
def test_arrays(moves):
    model = td.Model.from_arrays(moves, COSTS, states=["new", "worn"], costs=True)
    assert values_of(model) == pytest.approx(VALUES)


def test_single_precision_thirds_are_accepted_and_bad_sums_refused():
    thirds = np.full((1, 3, 3), 1 / 3, np.float32)
    assert td.solve(
        td.Model.from_arrays(thirds, np.ones((3, 1))), gamma=0.999
    ).start_value == pytest.approx(1000, abs=1e-6)
    with pytest.raises(td.InputError, match=r"State 1, action 0: .* add up to 0.9,"):
        td.Model.from_arrays([[[1, 0], [0.5, 0.4]]], [[0], [0]])
    with pytest.raises(td.InputError, match=r"\(actions, states, states\) and \(states, actions\)"):
        td.Model.from_arrays(thirds, np.ones((1, 3)))


def test_a_runaway_function_is_stopped():
    with pytest.raises(td.InputError, match="latest state is 1000"):
        td.Model.from_function(lambda n: {"add": [(1, n + 1, 0)]}, 0, max_states=1000)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        (None, "returned None"),
        ({"a": (1, 0, 0)}, "State 0, action 'a': outcomes must be"),
        ({"a": []}, "no possible outcome"),
        ({"a": [(1, 0, np.nan)]}, "reward is missing"),
    ],
)
def test_a_bad_function_is_named(choices, message):
    with pytest.raises(td.InputError, match=message):
        td.Model.from_function(lambda state: choices, 0)


def test_every_model_can_be_trained_on_with_its_own_actions(write):
    run = td.train(write(CLEAN), td.QLearning(gamma=0.5, epsilon=0.5), steps=20_000)
    assert dict(run.policy) == {
        "new": "keep",
        "worn": "replace",
    } and run.start_value == pytest.approx(NEW)


def test_a_misspelt_terminated_column_is_not_ignored(write):
    with pytest.raises(td.InputError, match="column 'terminted'"):
        values_of(write("state,action,next_state,probability,reward,terminted\na,go,a,1,1,true"))


def test_mixed_decimal_marks_are_refused(write):
    with pytest.raises(td.InputError, match=r"'10.25' and '0,5' have different decimal marks"):
        values_of(
            write("state;action;next_state;probability;cost\na;go;a;0,5;10.25\na;go;a;0,5;1.125")
        )


def test_a_start_that_could_be_states_or_chances_is_refused():
    with pytest.raises(td.InputError, match="could be states or chances"):
        td.Model.from_arrays([np.eye(2)], [[0], [10]], start=[1, 0])
    with pytest.raises(td.InputError, match="Give dicts"):
        td.Model.from_table([[[(1.0, 0, 1.0)]]])


def test_a_saved_run_is_a_rule_and_knows_the_members_of_an_enum(tmp_path):
    good, worn = enum.Enum("Wear", "good worn")
    moves = {"keep": [(1, worn, 0)], "mend": [(1, good, 1)]}
    model = td.Model.from_function(lambda _: moves, good)
    td.train(model, td.QLearning(), steps=1000).save(tmp_path / "run")
    loaded = td.load(tmp_path / "run")
    assert loaded.policy[worn] == "mend"
    assert td.evaluate(model, loaded, gamma=0.5).start_value == pytest.approx(2)
