"""Where episodes start and how they end, from whichever columns a log has."""

from dataclasses import dataclass, replace

import numpy as np

from thorndike.errors import InputError
from thorndike.logs.layout import Layout
from thorndike.logs.order import ordered
from thorndike.logs.states import UNKNOWN, States

ENDS = TERMINATED, CUT_OFF, EACH_ROW = "terminated", "cut-off", "each-row"
_FEWEST_AT_A_LIMIT = 5
_FEWEST_AT_AN_END = 3
_BROKEN_CHAINS = (
    "In {:,} places a row does not lead to the next row's state, so a new episode was taken to "
    "start there. If the rows are out of order, name columns with --episode and --step."
)


@dataclass(frozen=True, eq=False)
class Episodes:
    """Each array is in the order of `rows`."""

    rows: np.ndarray
    """The table's rows that hold an action, by episode and step."""
    is_last: np.ndarray
    next_state: np.ndarray
    terminated: np.ndarray
    notes: list[str]
    are_ends_guessed: bool = False


def find_episodes(layout: Layout, states: States, acts: np.ndarray, ends: str | None) -> Episodes:
    """A row without an action holds only the state in which its episode stopped."""
    if ends == EACH_ROW:
        rows = np.flatnonzero(acts)
        return Episodes(rows, acts[rows], states.now[rows], acts[rows], [])
    if ends is None and acts.all() and not any(role in layout for role in _TELLING_ROLES):
        raise InputError(
            f"{layout.table.source} does not say how its rows follow each other. Name a column "
            "with --episode, or give --ends cut-off for one long run, or --ends each-row for "
            "separate decisions."
        )
    terminated, truncated = _flags(layout)
    rows, is_last, notes = ordered(layout, terminated | truncated | ~acts)
    terminated, truncated = terminated[rows], truncated[rows]
    state, following, acts = states.now[rows], states.following[rows], acts[rows]
    after = np.roll(state, -1)
    is_flagged = (terminated | truncated) & np.roll(acts, -1)
    breaks = (following != after) & (following != UNKNOWN) & ~is_last & ~is_flagged & acts
    if "episode" in layout:
        _require_chains(layout, states, rows, breaks, ~acts & ~is_last & ~is_flagged)
        _require_order(layout, rows, is_flagged & ~is_last)
    notes += [_BROKEN_CHAINS.format(breaks.sum())] * bool(breaks.any())
    is_unlinked = (following == UNKNOWN) & ("next_state" in layout and "episode" not in layout)
    is_last |= is_flagged | breaks | is_unlinked | ~acts
    following = np.where((following == UNKNOWN) & ~is_last, after, following)
    is_closed = np.roll(~acts, -1) & ~is_last
    terminated = terminated | (is_closed & np.roll(terminated, -1))
    truncated = truncated | (is_closed & np.roll(truncated, -1))
    rows, is_last, following = rows[acts], (is_last | is_closed)[acts], following[acts]
    found = Episodes(rows, is_last, following, terminated[acts], notes)
    return _with_ends(found, layout, state[acts], truncated[acts], ends)


_TELLING_ROLES = "episode", "step", "next_state", "terminated", "truncated", "done"


def _flags(layout: Layout) -> tuple[np.ndarray, np.ndarray]:
    terminated, truncated, done = (
        layout.table.flags(layout[role])
        if role in layout
        else np.zeros(len(layout.table.lines), bool)
        for role in ("terminated", "truncated", "done")
    )
    return (terminated if "terminated" in layout else done & ~truncated), truncated | done


def _require_chains(
    layout: Layout, states: States, rows: np.ndarray, breaks: np.ndarray, idle: np.ndarray
) -> None:
    table = layout.table
    for row in rows[idle][:1]:
        raise InputError(f"{table.place(row)}: {layout['action']} is missing. Fill it in.")
    for place in np.flatnonzero(breaks)[:1]:
        row, next_row = rows[place : place + 2]
        raise InputError(
            f"{table.place(row)} leads to {states.names[states.following[row]]!r}, but its episode "
            f"goes on from {states.names[states.now[next_row]]!r} on line {table.lines[next_row]}. "
            "If rows are out of order, name a column with --step. If some are missing, start a "
            "new episode there."
        )


def _require_order(layout: Layout, rows: np.ndarray, ends_early: np.ndarray) -> None:
    """Where next states come from the order alone, this is the one sign of a wrong order."""
    if "step" not in layout and "next_state" not in layout and ends_early.any():
        row, next_row = rows[ends_early.argmax() :][:2]
        raise InputError(
            f"{layout.table.place(row)} ends its episode, but that goes on in line "
            f"{layout.table.lines[next_row]}. If rows are out of order, name a column with --step. "
            f"If a new episode starts there, give it another {layout['episode']}."
        )


def _with_ends(
    found: Episodes, layout: Layout, state: np.ndarray, truncated: np.ndarray, ends: str | None
) -> Episodes:
    if "terminated" in layout or ("done" in layout and "truncated" in layout):
        if ends:
            raise InputError(f"{layout.table.source} says which episodes terminate. Drop ends.")
        return found
    terminated = found.terminated.copy() if "done" in layout else found.is_last & ~truncated
    if ends or "truncated" in layout:
        return replace(found, terminated=terminated & (ends != CUT_OFF))
    stopped = np.flatnonzero(found.is_last)
    final, hits_limit = found.next_state[stopped], _hit_a_limit(state, stopped)
    is_end = _look_terminated(state, final, hits_limit)
    if "done" in layout:  # It is often also set when time runs out.
        is_end |= ~hits_limit
        if (is_end | ~terminated[stopped]).all():
            return found
    terminated[stopped] &= is_end
    note = (
        f"The log does not say how its episodes ended: {terminated.sum():,} were taken as "
        f"terminated, and {len(stopped) - terminated.sum():,} as cut off. If that is wrong, name a "
        "column with --terminated, or give --ends."
    )
    return replace(found, terminated=terminated, notes=[*found.notes, note], are_ends_guessed=True)


def _hit_a_limit(state: np.ndarray, last_row: np.ndarray) -> np.ndarray:
    """For each episode: whether it stops, like many, at the longest length where others go on."""
    lengths = np.diff(last_row, prepend=-1)
    is_longest = lengths == lengths.max()
    piles_up = is_longest.sum() >= max(_FEWEST_AT_A_LIMIT, (lengths == lengths.max() - 1).sum())
    goes_on_elsewhere = np.isin(state[last_row], np.delete(state, last_row))
    return np.asarray(is_longest & piles_up & (goes_on_elsewhere[is_longest].mean() > 0.5))


def _look_terminated(state: np.ndarray, final: np.ndarray, hits_limit: np.ndarray) -> np.ndarray:
    """`final` is where each episode stopped, if known. A state in which others act is no end."""
    is_usual_end = np.bincount(final + 1)[final + 1] >= _FEWEST_AT_AN_END
    is_end = ~np.isin(final, state) & (is_usual_end | ~hits_limit)
    return np.asarray(np.where(final == UNKNOWN, ~hits_limit, is_end))
