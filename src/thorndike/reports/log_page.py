"""The report on what was learned from a log."""

from typing import Any

from thorndike.logs.improvement import Improvement
from thorndike.logs.study import CAUTIOUS
from thorndike.reports import log_wording as words
from thorndike.reports.figures import BLUE, GREY, ORANGE, label, plotting
from thorndike.reports.page import MOST_ROWS, Listing, Page, Plot

_MOST_BARS = 12
_MOST_PARTS = 5


def improvement_page(result: Improvement) -> Page:
    plots: list[Plot] = []
    _values(plots, result)
    listings = []
    if not result.changes.empty:
        _changes(plots, result)
        columns = words.change_columns(result, MOST_ROWS)
        listings.append(Listing("Where the advice differs", columns, len(result.changes)))
    if not result.data_wanted.empty:
        wanted = words.wanted_columns(result)
        listings.append(Listing("Where more data would help most", wanted))
    listings.append(Listing("Three estimates", words.estimate_columns(result)))
    return Page(
        words.improvement_title(result),
        words.improvement_verdict(result),
        words.improvement_facts(result),
        words.improvement_findings(result),
        plots,
        listings,
        _settings(result),
    )


def _settings(result: Improvement) -> dict[str, Any]:
    log, study = result.log, result.study
    cut_off = int((~log.terminated[log.last_row]).sum())
    settings = {
        "Log": f"{len(log.state):,} rows in {log.episodes:,} episodes, {cut_off:,} of them cut off",
        "State": ", ".join(result.bins),
        "Action probabilities": "estimated" if log.probability is None else "as logged",
        "Gamma": f"{study.gamma:.10g}",
        "Estimate": result.assessment.basis,
    }
    if result.is_own_rule:
        return settings
    limit = f", min_count {study.min_count:,}" * (study.method == CAUTIOUS)
    return settings | {"Method": study.method + limit, "Seed": str(study.seed)}


def _values(plots: list[Plot], result: Improvement) -> None:
    policy = "Your rule" if result.is_own_rule else "New policy"
    rows: list[tuple[str, float | None, Any, str]] = [
        ("Logged behaviour", result.logged_value, result.logged_interval, ORANGE),
        (policy, result.estimate, result.interval, BLUE),
    ]
    caption = "Lines are 95% intervals."
    if result.assessment.has_overlap:
        names = "model-based", "doubly robust", "importance sampling"
        rows += [
            (n, v, (v, v), GREY) for n, v in zip(names, result.estimates.values(), strict=True)
        ]
        caption += " Grey points are the three estimates of the policy."
    with plotting(plots, "What each is worth", caption) as axes:
        axes.axvline(result.logged_value, color=ORANGE, linewidth=0.8, linestyle=":")
        for place, (_, value, interval, colour) in enumerate(rows):
            axes.plot(interval, [place, place], color=colour, linewidth=2.5)
            axes.plot(value, place, "o", color=colour)
        axes.set_yticks(range(len(rows)), [row[0] for row in rows])
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.set_xlabel(f"{'Cost' if result.log.costs else 'Value'} of an episode")


def _changes(plots: list[Plot], result: Improvement) -> None:
    changes = result.changes
    rows = changes.loc[changes["adds"].abs().nlargest(_MOST_BARS).index].sort_values("adds")
    names = zip(rows["state"], rows["advised_action"], strict=True)
    caption = "What each adds to an episode, by the model. Under 0, it does harm."
    is_wide = len(result.bins) > 2
    with plotting(plots, "The changes that matter most", caption, wide=is_wide) as axes:
        colours = [BLUE if adds > 0 else ORANGE for adds in rows["adds"]]
        axes.barh(range(len(rows)), rows["adds"], 0.6, color=colours)
        axes.set_yticks(range(len(rows)), [f"{_short(s)}: {label(a)}" for s, a in names])
        axes.set_xlabel("Saving" if result.log.costs else "Gain")


def _short(state: Any) -> str:
    parts = state if isinstance(state, tuple) else (state,)
    return ", ".join(map(label, parts[:_MOST_PARTS])) + ", …" * (len(parts) > _MOST_PARTS)
