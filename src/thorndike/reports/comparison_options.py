"""How the score of a sweep depends on each option, and on pairs of them."""

from typing import Any

import numpy as np
from matplotlib.colors import Normalize

from thorndike.reports.comparison_wording import score_name
from thorndike.reports.figures import label, plotting
from thorndike.reports.page import Plot
from thorndike.sweeps.contest import Contest

_MISSING = dict.fromkeys(("mean", "mean_low", "mean_high"), np.nan)
_MOST_TICKS = 25


def sensitivities(plots: list[Plot], contest: Contest, suffix: str) -> None:
    rows = {runs.setting: row for runs, row in zip(contest.ranked, contest.rows, strict=True)}
    by_kind: dict[str, list[dict[str, Any]]] = {}
    for runs in contest.entries:
        by_kind.setdefault(runs.setting.kind, []).append(rows[runs.setting])
    options = {runs.setting.kind: list(runs.setting.options) for runs in contest.entries}
    for option in dict.fromkeys(name for names in options.values() for name in names):
        _sensitivity(
            plots,
            contest,
            option,
            {k: v for k, v in by_kind.items() if option in options[k]},
            suffix,
        )
    paired = {kind: names for kind, names in options.items() if len(names) >= 2}
    _pairs_of_options(plots, contest, paired, by_kind, suffix)


def _pairs_of_options(
    plots: list[Plot],
    contest: Contest,
    options: dict[str, list[str]],
    by_kind: dict[str, list[dict[str, Any]]],
    suffix: str,
) -> None:
    """A heat map for each agent. They share one scale, so that their colours compare."""
    best = {kind: _best(by_kind[kind], *names[:2]) for kind, names in options.items()}
    scale = Normalize()
    shown = [row["mean"] for rows in best.values() for row in rows.values()]
    scale.autoscale(np.ma.masked_invalid(shown).compressed())
    colours = "YlGnBu" + "_r" * (contest.entries[0].setting.sign(contest.score) < 0)
    for kind, names in options.items():
        down, across = (_levels(by_kind[kind], name) for name in names[:2])
        means = [[best[kind].get((y, x), _MISSING)["mean"] for x in across] for y in down]
        caption = f"Mean {score_name(contest)}" + (
            ", at the best of the other options." if len(names) > 2 else "."
        )
        caption += " All agents' maps share one scale." * (len(options) > 1)
        with plotting(plots, f"{kind}: {names[0]} and {names[1]}{suffix}", caption, 3.4) as axes:
            heat_map(axes, np.array(means), down, across, "{:.3g}", cmap=colours, norm=scale)
            axes.set(ylabel=names[0], xlabel=names[1])


def _levels(rows: list[dict[str, Any]], option: str) -> list[Any]:
    levels = list(dict.fromkeys(row[option] for row in rows))
    return levels if any(isinstance(level, str) for level in levels) else sorted(levels)


def _best(rows: list[dict[str, Any]], *options: str) -> dict[tuple[Any, ...], dict[str, Any]]:
    """The first in rank at each combination of these options."""
    ranked = sorted(rows, key=lambda row: row["rank"], reverse=True)
    return {tuple(row[name] for name in options): row for row in ranked}


def _sensitivity(
    plots: list[Plot],
    contest: Contest,
    option: str,
    by_kind: dict[str, list[dict[str, Any]]],
    suffix: str,
) -> None:
    levels = _levels([row for rows in by_kind.values() for row in rows], option)
    caption = "Means with 95% intervals, each at the best of the other options."
    with plotting(plots, f"Sensitivity to {option}{suffix}", caption, 3.4) as axes:
        for kind, rows in by_kind.items():
            best = _best(rows, option)
            picks = [best.get((level,), _MISSING) for level in levels]
            mean, low, high = (
                np.array([pick[key] for pick in picks]) for key in ("mean", "mean_low", "mean_high")
            )
            axes.errorbar(
                range(len(levels)),
                mean,
                np.maximum([mean - low, high - mean], 0),
                marker="o",
                capsize=3,
                label=label(kind),
            )
        every = max(1, len(levels) // 8)
        axes.set_xticks(range(0, len(levels), every), [label(level) for level in levels[::every]])
        axes.set(xlabel=option, ylabel=score_name(contest).capitalize())
        axes.legend()


def heat_map(
    axes: Any, cells: np.ndarray, down: Any, across: Any, form: str, **colours: Any
) -> None:
    image = axes.imshow(cells, aspect="auto", interpolation="none", **colours)
    for axis, names, longest in ((axes.yaxis, down, 40), (axes.xaxis, across, 20)):
        places = range(0, len(names), -(-len(names) // _MOST_TICKS))
        axis.set_ticks(places, [label(names[place], longest) for place in places], fontsize=7)
    if cells.size > 120:
        axes.figure.colorbar(image)
        return
    for row, column in np.argwhere(np.isfinite(cells)):
        is_dark = sum(image.to_rgba(cells[row, column])[:3]) < 1.4
        axes.text(
            column,
            row,
            form.format(cells[row, column]),
            ha="center",
            va="center",
            size=7,
            color="white" if is_dark else "black",
        )
