"""Numbers and actions by state: on the problem's own map or chart, or else along an axis."""

from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from thorndike.engine.names import Names
from thorndike.problems.problem import Panel
from thorndike.reports.figures import BLUE, ORANGE, binned, label

_BLOCKED = {"#": "#39424e", "H": "#11161c", "C": "#11161c", "G": "#bfe8c4"}
_MOST_ARROWS = 2500
_MOST_BARS = 30
_MOST_COLOURS = 10


def height_for(panel: Panel | None) -> float:
    if panel is None:
        return 3.0
    rows, columns = panel.states.shape
    return float(np.clip(4.4 * rows / columns, 1.6, 4.4)) if panel.arrows else 3.8


def draw_numbers(
    axes: Any,
    panel: Panel | None,
    states: Names,
    numbers: np.ndarray,
    title: str,
    counts: bool = False,
) -> None:
    numbers = np.where(np.isfinite(numbers) & ((numbers > 0) | (not counts)), numbers, np.nan)
    if panel is None:
        _draw_series(axes, states, numbers, title)
        return
    cells = _on_map(panel, numbers)
    if panel.marks is not None:
        cells[np.isin(panel.marks, list(_BLOCKED))] = np.nan
    known = cells[np.isfinite(cells)]
    scale = LogNorm(1, max(known.max(initial=0), 10)) if counts else None
    colours = ListedColormap(
        matplotlib.colormaps["Oranges" if counts else "YlGnBu"](np.linspace(0.03, 0.6, 128))
    )
    image = _draw_cells(axes, panel, cells, cmap=colours, norm=scale)
    bar = axes.figure.colorbar(image, label=title, shrink=0.85)
    if counts:
        bar.minorticks_off()
        bar.formatter = "{x:,.0f}"


def draw_actions(
    axes: Any, panel: Panel | None, states: Names, actions: Names, policy: np.ndarray
) -> None:
    used = np.unique(policy[policy >= 0])
    are_numbers = all(isinstance(actions[action], int) for action in used) and len(used) > 3
    ranks = np.where(policy >= 0, np.searchsorted(used, policy), np.nan)
    amounts = (
        np.array([name if isinstance(name, int) else np.nan for name in (*actions, None)])[policy]
        if are_numbers
        else ranks
    )
    if panel is None:
        axes.plot(
            amounts[:: max(1, len(policy) // 2000)],
            "o",
            markersize=3 + 4 * (len(policy) <= _MOST_BARS),
            color=BLUE,
        )
        _name_ticks(axes, states, max(1, len(policy) // 2000))
        axes.set_ylabel("Action")
        if not are_numbers and len(used) <= _MOST_BARS:
            axes.set_yticks(range(len(used)), [label(actions[action]) for action in used])
            axes.margins(y=0.3)
    elif are_numbers or len(used) > _MOST_COLOURS:
        image = _draw_cells(axes, panel, _on_map(panel, amounts), cmap="RdBu_r")
        axes.figure.colorbar(image, label="Action", shrink=0.85, ticks=MaxNLocator(integer=True))
    else:
        colours = matplotlib.colormaps["Set2" if len(used) <= 8 else "tab10"]
        _draw_cells(
            axes, panel, _on_map(panel, ranks), cmap=colours, vmin=-0.5, vmax=colours.N - 0.5
        )
        keys = [Patch(color=colours(rank)) for rank in range(len(used))]
        axes.legend(
            keys,
            [label((panel.action_words or actions)[a]) for a in used],
            loc="upper left",
            bbox_to_anchor=(1, 1),
        )


def draw_arrows(axes: Any, panel: Panel, policy: np.ndarray) -> None:
    if not panel.arrows or panel.marks is None or panel.states.size > _MOST_ARROWS:
        return
    rows, columns = np.nonzero((policy[panel.states] >= 0) & ~np.isin(panel.marks, list(_BLOCKED)))
    down, right = 0.5 * np.array(panel.arrows)[policy[panel.states[rows, columns]]].T
    shape = {"units": "xy", "width": 0.05, "headwidth": 5, "headlength": 4.5, "headaxislength": 4}
    axes.quiver(
        columns,
        rows,
        right,
        down,
        angles="xy",
        scale_units="xy",
        scale=1,
        pivot="middle",
        color="#1c2530",
        **shape,
    )


def draw_path(axes: Any, panel: Panel, path: Sequence[int]) -> None:
    """On a map, where a state's number is its place."""
    rows, columns = np.divmod(path, panel.states.shape[1])
    axes.plot(
        columns, rows, color=ORANGE, linewidth=4, alpha=0.6, solid_capstyle="round", zorder=0.9
    )


def _on_map(panel: Panel, by_state: np.ndarray) -> np.ndarray:
    return np.where(panel.states >= 0, by_state[panel.states], np.nan)


def _draw_cells(axes: Any, panel: Panel, cells: np.ndarray, **style: Any) -> Any:
    stride = max(1, max(cells.shape) // 1000)
    extent = (-0.5, cells.shape[1] - 0.5, cells.shape[0] - 0.5, -0.5)
    frame = {
        "interpolation": "none",
        "extent": extent,
        "aspect": "equal" if panel.arrows else "auto",
    }
    image = axes.imshow(cells[::stride, ::stride], **frame, **style)
    for axis, names, title in (
        (axes.xaxis, panel.columns, panel.column_title),
        (axes.yaxis, panel.rows, panel.row_title),
    ):
        every = max(1, len(names) // 10) if len(names) > 20 else 1
        axis.set_ticks(range(0, len(names), every), names[::every])
        axis.set_label_text(title)
    axes.spines[:].set_visible(True)
    if panel.marks is not None:
        marks = panel.marks[::stride, ::stride]
        kinds = np.select([marks == mark for mark in _BLOCKED], range(len(_BLOCKED)), np.nan)
        axes.imshow(
            kinds,
            cmap=ListedColormap(list(_BLOCKED.values())),
            vmin=0,
            vmax=len(_BLOCKED) - 1,
            **frame,
        )
        _draw_letters(axes, panel.marks)
    return image


def _draw_letters(axes: Any, marks: np.ndarray) -> None:
    size = float(np.clip(130 / max(marks.shape), 5, 12))
    for row, column in np.argwhere(
        np.isin(marks, list("SGQ" if marks.size <= _MOST_ARROWS else "SG"))
    )[:200]:
        style = {
            "color": "#b3261e" if marks[row, column] == "Q" else "#14532d",
            "size": size,
            "weight": "bold",
        }
        axes.text(column - 0.44, row - 0.44, marks[row, column], ha="left", va="top", **style)


def _draw_series(axes: Any, states: Names, numbers: np.ndarray, title: str) -> None:
    if len(states) <= _MOST_BARS:
        axes.bar(range(len(states)), numbers, color=BLUE)
    else:
        places, means = binned(numbers, 2000)
        axes.plot(places - 1, means, ".", color=BLUE, markersize=4)
    _name_ticks(axes, states, 1)
    axes.set_ylabel(title)


def _name_ticks(axes: Any, states: Names, stride: int) -> None:
    last = (len(states) - 1) // stride
    places = (
        range(last + 1)
        if last < _MOST_BARS
        else [int(p) for p in MaxNLocator(7, integer=True).tick_values(0, last) if 0 <= p <= last]
    )
    names = [label(states[place * stride]) for place in places]
    slanted = sum(map(len, names)) + 2 * len(names) > 70
    axes.set_xticks(places, names, **({"rotation": 45, "ha": "right"} if slanted else {}))
    axes.set_xlabel("State")
