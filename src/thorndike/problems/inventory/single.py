"""The built-in problem of one item."""

import numbers
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from thorndike.engine.settings import flag, number, one_of, optional, whole
from thorndike.errors import InputError
from thorndike.problems.inventory import demand as distributions
from thorndike.problems.inventory.demand import Weighted, in_packs
from thorndike.problems.inventory.item import Item
from thorndike.problems.inventory.item_model import fits, item_model, item_panels
from thorndike.problems.inventory.item_world import SimulatedItem
from thorndike.problems.model_problem import ModelProblem
from thorndike.problems.problem import Problem

_price = number(1e-9, 1e12)


def inventory(
    demand: Any = 5.0,
    demand_sd: float | None = None,
    lead_time: int = 2,
    backorders: bool = False,
    holding_cost: float = 1.0,
    shortage_cost: float = 4.0,
    order_cost: float = 0.0,
    pack: int = 1,
    max_stock: int | None = None,
    item: Any = None,
    period: str | None = None,
    dates: str | None = None,
    simulate: bool = False,
) -> Problem:
    """How much of one item to order, for a demand from a distribution or a file of sales."""
    pack, name = whole(1, 10**12)("pack", pack), "inventory"
    if demand_sd is not None and not isinstance(demand, numbers.Real):
        raise InputError("demand_sd goes with a mean, like demand=5. Leave it out.")
    if _is_table(demand):
        weighted, name = _from_sales(demand, item, period, dates)
    elif (item, period, dates) != (None, None, None):
        raise InputError("item, period and dates are for a file of sales. Give one as demand.")
    else:
        weighted = _from_distribution(demand, demand_sd)
    stocked = Item(
        in_packs(weighted, pack),
        whole(0, 100)("lead_time", lead_time),
        flag("backorders", backorders),
        pack * _price("holding_cost", holding_cost),
        pack * _price("shortage_cost", shortage_cost),
        number(0, 1e12)("order_cost", order_cost),
        pack,
        None if max_stock is None else whole(pack, 10**15)("max_stock", max_stock) // pack,
    )
    if flag("simulate", simulate):
        return SimulatedItem(stocked, name, "A simulator cannot be solved. Leave simulate out.")
    for sized in stocked, replace(stocked, is_narrow=True):
        if fits(sized):
            found = ModelProblem(item_model(sized), name, item_panels(sized))
            found.why_not_offered = _limits(sized)
            return found
    return SimulatedItem(stocked, name, _too_large(stocked, weighted))


def _limits(item: Item) -> str:
    lowest = f", and bring it up to at least {item.pack * item.lowest:,}" * item.backorders
    return (
        f"An order must keep the stock on hand and on order to at most {item.pack * item.highest:,}"
        f"{lowest}. max_stock sets the most."
    )


def _is_table(demand: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return isinstance(demand, str | os.PathLike) or bool(
        pandas and isinstance(demand, pandas.DataFrame)
    )


def _from_sales(source: Any, item: Any, period: Any, dates: Any) -> tuple[Weighted, str]:
    """Also a name for the problem, which shows how the file was read."""
    from thorndike.files.dates import ORDERS  # Slow: imports pandas.
    from thorndike.problems.inventory.sales import read_sales
    from thorndike.problems.inventory.sales_columns import ALL

    period = optional(one_of("day", "week", "month"))("period", period)
    sales = read_sales(source, item, period, optional(one_of(*ORDERS))("dates", dates))
    count = len(sales.units)
    source = Path(source).name if isinstance(source, str | os.PathLike) else "the item"
    name = (
        f"inventory of {source if item in (None, ALL) else item} "
        f"({count:,} {sales.period}{'s' * (count > 1)}, mean demand {sales.units.mean():.4g})"
    )
    return (sales.units, np.ones(count)), name


def _from_distribution(demand: Any, sd: Any) -> Weighted:
    if isinstance(demand, numbers.Real):
        mean = number(1e-6, 1e12)("demand", demand)
        return distributions.from_moments(mean, optional(number(0, 1e12))("demand_sd", sd))
    if _is_tally(demand):
        demand = (demand / demand.sum()).to_dict()
    if isinstance(demand, tuple) and re.fullmatch(r"\(\d{1,3}, \d{3}\)", repr(demand)):
        raise InputError(
            f"demand={demand[0]},{demand[1]} could be one number or two past sales. Write it "
            "without the comma, or in square brackets."
        )
    if isinstance(demand, Mapping):
        return distributions.from_chances(demand)
    if hasattr(demand, "isf"):
        return distributions.from_scipy(demand)
    if np.iterable(demand):
        return distributions.from_history(demand)
    raise InputError(
        "demand must be a mean, {units: chance}, a SciPy distribution, a list of past sales or a "
        f"file of them, not {demand!r:.60}."
    )


def _is_tally(demand: Any) -> bool:
    """Whether it is from pandas' `value_counts`. A column of past sales may be named count too."""
    if (name := getattr(demand, "name", None)) != "count":
        return bool(name == "proportion")
    if demand.index.dtype.kind not in "iuf" or list(demand.index) == list(range(len(demand))):
        return False
    if not demand.is_monotonic_decreasing:
        raise InputError(
            "demand could be past sales, or how often each amount sold. Give a list, or "
            "{units: chance}."
        )
    return True


def _too_large(item: Item, weighted: Weighted) -> str:
    """Names a pack that would fit, unless it would hold more than a period's demand."""
    remedy, packs = (
        "Train on it, which simulates it",
        [f * 10**p for p in range(12) for f in (1, 2, 5)],
    )
    for pack in (pack for pack in packs if item.pack < pack <= item.pack * item.mean):
        if fits(replace(item.repacked(pack, in_packs(weighted, pack)), is_narrow=True)):
            remedy += f", or count the stock coarsely with pack={pack}"
            break
    return f"This inventory has too many states and orders to solve exactly. {remedy}."


BUILT_INS: list[Any] = [inventory]
