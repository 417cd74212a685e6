import pytest

import thorndike as td
from thorndike.agents.catalog import parse


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("95%", 0.95),
        ("1/4", 0.25),
        ("10**6", 10**6),
        ("1,000,000", 10**6),
        ("128,128", (128, 128)),
        (" Yes ", True),
        ("td.Decay(1/2, 0.99)", td.Decay(0.5, 0.99)),
    ],
)
def test_values(text, value):
    assert parse(text) == value


@pytest.mark.parametrize("text", ["Taxi-v4", "maps/one", "1/0", "9**9**9", "9**999", "(" * 999])
def test_anything_else_stays_text(text):
    assert parse(text) == text


def test_no_code_runs():
    with pytest.raises(td.InputError, match="not a setting"):
        parse("__import__('os').getcwd()")


@pytest.mark.parametrize("text", ["20,000,50,000", "1,000,2,000", "Tea (large)"])
def test_what_only_looks_like_python_stays_text(text):
    assert parse(text) == text


def test_a_number_that_passes_for_a_pair_is_told_its_remedy():
    with pytest.raises(td.InputError, match="without commas"):
        td.QLearning(gamma=parse("0,9"))
