"""A sweep in words, shared by its page and the terminal."""

from typing import Any

from thorndike.reports.wording import shown
from thorndike.sweeps.contest import Contest


def score_name(contest: Contest) -> str:
    is_cost = contest.score == "start_value" and contest.entries[0].setting.cell.problem.costs
    names = {
        "start_value": "exact cost" if is_cost else "exact value",
        "steps_to_95": "steps to 95%",
    }
    return names.get(contest.score, contest.score.replace("_", " "))


def _interval(row: dict[str, Any], mean: str, prefix: str) -> str:
    low, high = row[f"{prefix}_low"], row[f"{prefix}_high"]
    return _short(row[mean]) + (
        f" (95% interval {_short(low)} to {_short(high)})" if low == low else ""
    )


def _short(number: float) -> str:
    return shown(float(f"{number:.4g}"))


def contest_verdict(contest: Contest) -> str:
    best = contest.rows[0]
    if all(runs.learned_nothing().all() for runs in contest.entries):
        return (
            f"On {contest.problem} every run failed to learn, so the ranking means nothing. "
            "Give more steps, or explore more."
        )
    if best["failed"] == best["runs"]:
        return f"On {contest.problem} no run has a finite {score_name(contest)}. Give more steps."
    measured = f"a mean {score_name(contest)} of {_interval(best, 'mean', 'mean')}"
    if len(contest.rows) == 1:
        return f"On {contest.problem}, {best['agent']} has {measured}."
    verdict = f"On {contest.problem}, {best['agent']} ranks first, with {measured}."
    verdict += f" On fresh seeds it has {_interval(best, 'fresh_mean', 'fresh')}."
    if not (close := [row["agent"] for row in contest.rows if row["within_noise"]]):
        return verdict + " Its lead is beyond noise."
    others = close[0] + (f" and {len(close) - 1} more" if len(close) > 1 else "")
    return verdict + f" Its difference from {others} is within noise."


def contest_findings(contest: Contest) -> list[str]:
    findings = []
    for runs, row in zip(contest.ranked, contest.rows, strict=True):
        place, diverged = f"{row['agent']} on {contest.problem}", int(runs.diverged.sum())
        if diverged:
            findings.append(
                f"{diverged:,} of {row['runs']:,} runs of {place} diverged, and are left out of "
                "its mean. Training one alone shows why."
            )
        if row["failed"] > diverged:
            findings.append(
                f"{row['failed'] - diverged:,} runs of {place} have no finite "
                f"{score_name(contest)}, and are left out of its mean."
            )
        elif not diverged and runs.learned_nothing().all() and len(contest.entries) > 1:
            findings.append(f"Every run of {place} failed to learn.")
        if row["failed"] > contest.rows[0]["failed"] and row["best_beats_it"] < 0.5:
            findings.append(
                f"{place} mostly beats the first, and ranks lower only for those failures."
            )
    if len(findings) > 5:
        findings[5:] = [f"There are {len(findings) - 5:,} more such notes: see the table of runs."]
    if contest.rows[0]["runs"] < 10:
        findings.append(
            "With under ten seeds, intervals are rough and rare failures go unseen. Use more."
        )
    return findings


def contest_columns(contest: Contest) -> dict[str, list[Any]]:
    rows = contest.rows
    columns: dict[str, list[Any]] = {"agent": [row["agent"] for row in rows]}
    for name in ("mean", "iqm"):
        columns[name] = [_interval(row, name, name).replace("95% interval ", "") for row in rows]
    if all("gap" in row for row in rows):
        columns["gap"] = [_short(row["gap"]) for row in rows]
        columns["reached 95%"] = [f"{row['reached_95']:.0%}" for row in rows]
        columns["median steps to 95%"] = [
            "-" if row["median_steps_to_95"] == float("inf") else int(row["median_steps_to_95"])
            for row in rows
        ]
    if len(rows) > 1:
        columns["best beats it"] = ["-", *(f"{row['best_beats_it']:.0%}" for row in rows[1:])]
        columns["within noise"] = [
            "-",
            *("yes" if row["within_noise"] else "no" for row in rows[1:]),
        ]
    return columns
