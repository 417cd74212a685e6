"""The report on a sweep."""

from typing import Any

import numpy as np

from thorndike.reports.comparison_wording import (
    contest_columns,
    contest_findings,
    contest_verdict,
    score_name,
)
from thorndike.reports.figures import BLUE, GREY, ORANGE, count_axis, label, plotting
from thorndike.reports.page import Listing, Page, Plot
from thorndike.sweeps import statistics
from thorndike.sweeps.comparison import Comparison
from thorndike.sweeps.contest import Contest

_MOST_DOTS, _MOST_CURVES, _MOST_RIVALS = 20, 6, 8


def comparison_page(comparison: Comparison) -> Page:
    plots: list[Plot] = []
    contests = comparison.contests
    for contest in contests:
        suffix = f": {contest.problem}" if len(contests) > 1 else ""
        _ranking(plots, contest, suffix)
        for curve in dict.fromkeys([contest.score, "return"]):
            _curves(plots, contest, curve, suffix)
        _sensitivities(plots, contest, suffix)
        _rivalry(plots, contest, suffix)
    entries = [runs for contest in contests for runs in contest.entries]
    cell, seeds = entries[0].setting.cell, entries[0].seeds
    facts = {"Runs": len(entries) * len(seeds), "Settings": len(entries), "Seeds": len(seeds)}
    facts |= (
        {"Episodes a run": cell.budget.episodes}
        if cell.budget.episodes
        else {"Steps a run": cell.budget.most_steps}
    )
    settings = {"Seeds": f"{seeds[0]} to {seeds[-1]}", "Device": cell.device}
    settings |= {
        runs.setting.agent: repr(runs.setting.cell.agent)
        for runs in contests[0].ranked[:_MOST_DOTS]
    }
    return Page(
        "A comparison on " + ", ".join(contest.problem for contest in contests),
        " ".join(map(contest_verdict, contests)),
        facts,
        [finding for contest in contests for finding in contest_findings(contest)],
        plots,
        [
            Listing(f"{c.problem}, by {score_name(c)}", contest_columns(c), len(c.rows))
            for c in contests
        ],
        settings,
    )


def _optimum(contest: Contest, score: str) -> float | None:
    scores = contest.ranked[0].scores
    is_known = (
        score == "start_value"
        and "optimal_value" in scores
        and np.isfinite(scores["optimal_value"]).any()
    )
    return float(np.nanmax(scores["optimal_value"])) if is_known else None


def _ranking(plots: list[Plot], contest: Contest, suffix: str) -> None:
    rows = contest.rows[:_MOST_DOTS]
    caption = (
        "Means with 95% intervals, over single runs in grey. Orange: the winner on fresh seeds."
    )
    with plotting(plots, "Ranking" + suffix, caption, 1.2 + 0.28 * len(rows), wide=True) as axes:
        for place, (row, runs) in enumerate(zip(rows, contest.ranked, strict=False)):
            scores = contest.finite(runs)[:200]
            axes.plot(scores, np.full(len(scores), place), "|", color=GREY, alpha=0.35)
            for prefix, mean, colour, shift in (
                ("mean", "mean", BLUE, 0),
                ("fresh", "fresh_mean", ORANGE, -0.35),
            ):
                if mean in row:
                    axes.plot(
                        [row[f"{prefix}_low"], row[f"{prefix}_high"]],
                        [place + shift] * 2,
                        color=colour,
                        linewidth=2,
                    )
                    axes.plot(row[mean], place + shift, "o", color=colour, markersize=5)
        if (optimum := _optimum(contest, contest.score)) is not None:
            axes.axvline(optimum, color=GREY, linestyle=":", label="Optimum")
            axes.legend(loc="upper left")
        axes.set_yticks(range(len(rows)), [label(row["agent"], 60) for row in rows])
        axes.set_ylim(len(rows) - 0.4, -0.8)
        axes.set_xlabel(score_name(contest).capitalize())


def _curves(plots: list[Plot], contest: Contest, name: str, suffix: str) -> None:
    shown = [runs for runs in contest.ranked[:_MOST_CURVES] if name in runs.curves]
    if not any(np.isfinite(runs.curves[name]).any() for runs in shown):
        return
    title = "Return while exploring" if name == "return" else score_name(contest).capitalize()
    with plotting(
        plots, title + suffix, "Means over seeds with 95% bands, for the best settings.", 3.9
    ) as axes:
        lines = []
        for runs in shown:
            points = [column[np.isfinite(column)] for column in runs.curves[name].T]
            means = np.array([point.mean() if len(point) else np.nan for point in points])
            margins = np.array(
                [statistics.margin(point) if len(point) > 1 else 0.0 for point in points]
            )
            lines += axes.plot(runs.setting.cell.marks, means)
            axes.fill_between(
                runs.setting.cell.marks, means - margins, means + margins, alpha=0.2, linewidth=0
            )
        if (optimum := _optimum(contest, name)) is not None:
            axes.axhline(optimum, color=GREY, linestyle=":")
        axes.figure.legend(
            lines,
            [label(runs.setting.agent, 42) for runs in shown],
            loc="outside lower center",
            ncols=2,
            fontsize=7,
        )
        count_axis(axes.xaxis, "Episode" if shown[0].setting.cell.budget.episodes else "Step")
        axes.set_ylabel(title)


def _sensitivities(plots: list[Plot], contest: Contest, suffix: str) -> None:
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
    for kind, names in options.items():
        if len(names) >= 2:
            down, across = (_levels(by_kind[kind], name) for name in names[:2])
            means = [
                [_best(by_kind[kind], {names[0]: y, names[1]: x})["mean"] for x in across]
                for y in down
            ]
            caption = f"Mean {score_name(contest)}" + (
                ", at the best of the other options." if len(names) > 2 else "."
            )
            with plotting(
                plots, f"{kind}: {names[0]} and {names[1]}{suffix}", caption, 3.4
            ) as axes:
                _heat_map(
                    axes,
                    np.array(means),
                    down,
                    across,
                    "{:.3g}",
                    cmap="YlGnBu" + "_r" * (contest.entries[0].setting.sign(contest.score) < 0),
                )
                axes.set(ylabel=names[0], xlabel=names[1])


def _levels(rows: list[dict[str, Any]], option: str) -> list[Any]:
    levels = list(dict.fromkeys(row[option] for row in rows))
    return levels if any(isinstance(level, str) for level in levels) else sorted(levels)


def _best(rows: list[dict[str, Any]], wanted: dict[str, Any]) -> dict[str, Any]:
    missing = dict.fromkeys(("mean", "mean_low", "mean_high"), np.nan)
    matching = [row for row in rows if all(row[name] == value for name, value in wanted.items())]
    return min(matching, key=lambda row: row["rank"], default=missing)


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
            picks = [_best(rows, {option: level}) for level in levels]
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


def _rivalry(plots: list[Plot], contest: Contest, suffix: str) -> None:
    if len(rivals := contest.ranked[:_MOST_RIVALS]) > 1:
        chances = np.array(
            [
                [np.nan if one is other else contest.beats(one, other).value for other in rivals]
                for one in rivals
            ]
        )
        caption = (
            "The chance that a run of the row's setting scores better than a run of the column's."
        )
        with plotting(plots, "Who beats whom" + suffix, caption, 3.4) as axes:
            names = [
                f"{rank}. {label(runs.setting.agent, 34)}" for rank, runs in enumerate(rivals, 1)
            ]
            _heat_map(
                axes,
                chances,
                names,
                range(1, len(rivals) + 1),
                "{:.0%}",
                cmap="RdBu",
                vmin=0,
                vmax=1,
            )


def _heat_map(
    axes: Any, cells: np.ndarray, down: Any, across: Any, form: str, **colours: Any
) -> None:
    image = axes.imshow(cells, aspect="auto", interpolation="none", **colours)
    axes.set_yticks(range(len(down)), [label(name, 40) for name in down], fontsize=7)
    axes.set_xticks(range(len(across)), [label(name) for name in across], fontsize=7)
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
