"""The report on one study or several."""

import inspect
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from thorndike.reports.page import Listing, Page, Plot
from thorndike.studies.study import Figure, Findings

_COLOURS = "#1f66b5", "#d9730d", "#2a9d6f", "#9b51b5", "#c23b4b", "#7a8694"


def study_verdict(found: Sequence[Findings]) -> str:
    holds = [check.holds for each in found for check in each.checks]
    return f"{sum(holds)} of {len(holds)} checks hold."


def check_columns(found: Sequence[Findings]) -> dict[str, list[Any]]:
    names = "study", "name", "published", "measured", "holds"
    return {
        name: [getattr(check, name) for each in found for check in each.checks] for name in names
    }


def study_page(found: Sequence[Findings]) -> Page:
    plots: list[Plot] = []
    for each in found:
        for figure in each.figures:
            _draw(plots, figure, f"{each.study.name}: " if len(found) > 1 else "")
    checks = check_columns(found)
    checks["holds"] = ["yes" if holds else "NO" for holds in checks["holds"]]
    if len(found) == 1:
        del checks["study"]
    failures = [
        f"Does not hold: {check.name}. Published: {check.published}. Measured: {check.measured}."
        for each in found
        for check in each.checks
        if not check.holds
    ]
    settings = {each.study.name: f"{about(type(each.study))} {each.study!r}" for each in found}
    title = f"Reproducing {found[0].study.name if len(found) == 1 else f'{len(found)} studies'}"
    listing = Listing("Checks", checks, len(checks["holds"]))
    return Page(title, study_verdict(found), {}, failures, plots, [listing], settings)


def findings_page(found: Findings) -> Page:
    return study_page([found])


def about(study: type) -> str:
    return (inspect.getdoc(study) or "").partition("\n")[0]


def _draw(plots: list[Plot], figure: Figure, prefix: str) -> None:
    from thorndike.reports.figures import GREY, count_axis, plotting  # Slow.

    with plotting(plots, prefix + figure.title, figure.caption) as axes:
        axes.set_prop_cycle(color=_COLOURS)
        for name, (x, y) in figure.lines.items():
            axes.plot(x, y, marker="." * (len(x) < 60), label=name)
        for (name, height), dashes in zip(figure.levels.items(), cycle((":", "--", "-."))):
            axes.axhline(height, color=GREY, linestyle=dashes, linewidth=1, label=name)
        axes.set(xlabel=figure.x_label, ylabel=figure.y_label)
        if figure.log_x:
            axes.set_xscale("log")
        if axes.get_xlim()[1] >= 10_000:
            count_axis(axes.xaxis, figure.x_label)
        axes.legend()
