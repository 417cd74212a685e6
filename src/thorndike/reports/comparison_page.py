"""The report on a sweep."""

import numpy as np

from thorndike.reports.comparison_options import heat_map, sensitivities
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
        sensitivities(plots, contest, suffix)
        _rivalry(plots, contest, suffix)
    entries = [runs for contest in contests for runs in contest.entries]
    cell, seeds = entries[0].setting.cell, entries[0].seeds
    facts = {"Runs": len(entries) * len(seeds), "Settings": len(entries), "Seeds": len(seeds)}
    if cell.budget.steps and cell.budget.episodes:
        facts |= {"Most steps": cell.budget.steps, "Most episodes": cell.budget.episodes}
    elif cell.budget.episodes:
        facts["Episodes a run"] = cell.budget.episodes
    else:
        facts["Steps a run"] = cell.budget.most_steps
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
        lines, budget = [], shown[0].setting.cell.budget
        unit = "episode" if budget.episodes and not budget.steps else "step"
        for runs in shown:
            points = [column[np.isfinite(column)] for column in runs.curves[name].T]
            means = np.array([point.mean() if len(point) else np.nan for point in points])
            margins = np.array(
                [statistics.margin(point) if len(point) > 1 else 0.0 for point in points]
            )
            marks = np.fmax.reduce(runs.curves[unit + "s"])  # Either budget may come first.
            lines += axes.plot(marks, means)
            axes.fill_between(marks, means - margins, means + margins, alpha=0.2, linewidth=0)
        if (optimum := _optimum(contest, name)) is not None:
            axes.axhline(optimum, color=GREY, linestyle=":")
        axes.figure.legend(
            lines,
            [label(runs.setting.agent, 42) for runs in shown],
            loc="outside lower center",
            ncols=2,
            fontsize=7,
        )
        count_axis(axes.xaxis, unit.capitalize())
        axes.set_ylabel(title)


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
            heat_map(
                axes,
                chances,
                names,
                range(1, len(rivals) + 1),
                "{:.0%}",
                cmap="RdBu",
                vmin=0,
                vmax=1,
            )
