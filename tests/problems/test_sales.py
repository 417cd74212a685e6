import pandas as pd
import pytest

import thorndike as td
from thorndike.problems.inventory.sales import read_sales

TWO = """Date,SKU,Product name,Qty,Sales
2024-03-05,A1,Tea,1,2.5
2024-03-01,A1,Tea,2,5.0
2024-03-01 17:30,A1,Tea,3,7.5
2024-03-02,B2,Jam,4,12.0
2024-03-05,A1,Tea,-2,-5.0
2024-03-06,B2,Jam,1,3.0
Total,,,9,25.0
"""


def read(source, item=None, period=None, dates=None):
    sales = read_sales(source, item, period, dates)
    return sales.units.tolist(), sales.period


def frame(days, **columns):
    return pd.DataFrame({"date": days, "units": 2} | columns)


def test_rows_of_a_day_add_up_and_missing_days_sold_nothing(write):
    assert read(write(TWO), "tea") == read(write(TWO), "A1") == ([5, 0, 0, 0, 0, 0], "day")
    assert read(write(TWO.replace("Jam,4", "JAM.,4")), "Jam") == ([0, 4, 0, 0, 0, 1], "day")


def test_the_command_solves_a_file_and_says_how_it_was_read(command, write):
    options = "solve", "inventory", "-o", f"demand={write(TWO)}", "-o", "item=Jam", "--average"
    assert "Jam (6 days, mean demand 0.8333)" in command(*options).out
    same = td.solve(td.problem("inventory", demand=[0, 4, 0, 0, 0, 1]), average=True)
    assert command(*options, "--json")["gain"] == pytest.approx(same.gain)


@pytest.mark.parametrize(("step", "period"), [("W", "week"), ("MS", "month"), ("ME", "month")])
def test_weeks_and_months_are_not_padded_with_days(step, period):
    days = pd.date_range("2024-01-01", periods=6, freq=step).delete(2)
    assert read(frame(days)) == ([2, 2, 0, 2, 2, 2], period)


def test_closed_weekdays_count_only_if_asked():
    shop = frame(pd.bdate_range("2024-01-01", periods=40).delete(7))
    assert read(shop) == ([2] * 7 + [0] + [2] * 32, "open day")
    assert len(read(shop, period="day")[0]) == 54
    assert read(shop, period="week") == ([10, 8] + [10] * 6, "week")


def test_parts_of_weeks_and_months_are_left_out():
    shop = frame(pd.date_range("2024-01-20", "2024-04-02"))
    assert read(shop, period="month") == ([58, 62], "month")
    assert read(shop, period="week") == ([14] * 10, "week")


def test_the_time_before_a_launch_is_no_demand_of_zero():
    days = pd.date_range("2024-01-01", periods=200)
    items = [("old", days), ("new", days[-30:]), ("rare", days[[150, 151]])]
    shop = pd.concat(frame(sold, item=name) for name, sold in items)
    assert [len(read(shop, name)[0]) for name, _ in items] == [200, 30, 200]


def test_other_layouts(write):
    assert read(write("demand\n3\n0\n1.5\n")) == ([3, 0, 1.5], "period")
    assert read(write("week;sold\n1;3\n2;1,5\n4;2\n")) == ([3, 1.5, 0, 2], "period")
    wide = write("date,tea,jam\n1/2/2024,1,7\n3/2/2024,2,8\n")
    assert read(wide, "Jam", dates="dmy") == ([7, 0, 8], "day")


FLAVOURS = """When,Remark,Flavour,Units
2024-03-01,,mint,1
2024-03-01,,lime,2
2024-03-03,,mint,4
"""


def test_items_and_dates_are_found_under_any_heading(write):
    assert read(write(FLAVOURS), "Mint") == ([1, 0, 4], "day")
    assert read(write("When,units\n1 Mar 2024,1\n3 Mar 2024,4\n")) == ([1, 0, 4], "day")
    assert read(write(FLAVOURS), "all") == ([3, 0, 4], "day")
    assert read(write("date,tea,sales\n2024-03-01,1,9\n2024-03-02,2,8\n"), "tea")[0] == [1, 2]


def test_columns_that_name_no_items_are_passed_over(write):
    text = "date,units,order id,price,margin\n2024-03-01,1,A7,2,0.5\n2024-03-01,2,A8,3,0.7\n"
    assert read(write(text)) == ([3], "day")
    assert read(write("day,units,stock,visitors\n1,3,9,40\n2,4,5,50\n"))[0] == [3, 4]
    weeks = "item,week,units\na,1,1\na,2,2\na,3,3\nb,1,4\nb,2,5\nb,3,6\n"
    assert read(write(weeks), "b")[0] == [4, 5, 6]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (FLAVOURS, {}, "2 values of 'Flavour'.*'mint', 'lime'.*item=all"),
        ("date,PLU,units\n2024-03-01,4011,1\n2024-03-01,4012,2\n", {}, "values of 'PLU'"),
        (FLAVOURS.replace("2024-03-03", "soon"), {"item": "mint"}, "line 4: 'soon' is no date"),
        ("product,sku,units\ntea,A1,1\ntea,A2,2\n", {}, "2 items: 'A1', 'A2'"),
        ("date,sales\n2024-03-01,12\n2024-03-02,7.50\n", {}, "line 3.*money"),
        ("week,units\n1,1\n2,1\n3,3\n1,4\n2,1\n", {}, "line 5.*year"),
        (TWO, {}, "2 items: 'A1', 'B2'"),
        (TWO, {"item": "Teas"}, "no item 'Teas'.*Tea"),
        (TWO.replace("Tea,3", "Tea,n/a"), {"item": "Tea"}, "line 4: qty is 'n/a'"),
        (TWO.replace("03-02", "13-02"), {"item": "Tea"}, "line 5: '2024-13-02' is no date"),
        (TWO + "2042-03-07,B2,Jam,1,3\n2024-03-07,B2,Jam,1,3\n", {"item": "Tea"}, "line 9.*2042"),
        ("date,units\n1/2/2024,1\n3/2/2024,2\n", {}, "dates=dmy"),
        ("date,tea,jam\n2024-01-01,1,2\n", {}, "item=NAME from: 'tea', 'jam'"),
        ("date,units\n2024-01-01,1\n2024-01-02,1\n", {"period": "month"}, "no whole month"),
        ("week,units\n51,1\n52,1\n1,3\n2,4\n3,1\n", {}, "line 4.*year"),
        ("units\n1\n", {"period": "week"}, "no dates"),
    ],
)
def test_doubtful_files_are_refused(write, text, options, words):
    with pytest.raises(td.InputError, match=words):
        read(write(text), **options)


@pytest.mark.parametrize(("spacing", "period"), [("7D", "week"), ("ME", "month"), ("MS", "month")])
@pytest.mark.parametrize("moved", [-3, 1, 3])
def test_a_date_that_a_holiday_moved_keeps_its_period(spacing, period, moved):
    for place in 0, 5, 11:
        days = pd.Series(pd.date_range("2023-01-02", periods=12, freq=spacing))
        days[place] += pd.Timedelta(days=moved)
        assert read(frame(days, units=range(12))) == (list(range(12)), period)


def test_numbered_weeks_of_two_years_are_refused_in_any_order():
    sales = pd.DataFrame({"year": [2023] * 4 + [2024] * 4, "week": [1, 2, 3, 4] * 2, "units": 1})
    by_week = sales.sort_values("week").rename(columns={"year": "Fiscal Year"})
    for rows in sales[::-1], by_week, sales[::-1].drop(columns="year"):
        with pytest.raises(td.InputError, match="weeks start again"):
            read(rows, "all")
    assert read(sales.assign(week=range(8))[::-1]) == ([1] * 8, "period")


def test_an_item_that_looks_like_a_number_is_a_name(command, write):
    sales = write("item,units\n1.1,1\n1.10,3\n1.1,1\n1.10,5\n")
    options = "solve", "inventory", "-o", f"demand={sales}", "-o", "item=1.10", "--average"
    assert "1.10 (2 periods, mean demand 4)" in command(*options).out


def test_days_that_start_again_each_month_are_refused():
    days = pd.date_range("2023-01-01", periods=70)
    with pytest.raises(td.InputError, match="days start again"):
        read(pd.DataFrame({"year": days.year, "month": days.month, "day": days.day, "units": 1}))


def test_weeks_may_start_anew_with_the_year():
    first, second = (pd.date_range(year, periods=52, freq="7D") for year in ("2022", "2023"))
    assert read(frame(first.append(second))) == ([2] * 104, "week")


@pytest.mark.parametrize(("step", "period"), [("14D", "2-week period"), ("QS", "3-month period")])
def test_fortnights_and_quarters_are_not_padded(step, period):
    assert read(frame(pd.date_range("2024-01-01", periods=6, freq=step))) == ([2] * 6, period)
