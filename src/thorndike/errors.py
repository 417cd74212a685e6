"""Errors that a user can fix."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message names the place and the remedy."""


class DivergenceError(InputError):
    """A learner's values, or a simulator's, stopped being finite numbers."""


def suggestion(word: object, known: Iterable[object]) -> str:
    """A sentence naming the nearest known spelling, with a space before it, or nothing."""
    spellings = {str(name).casefold(): name for name in known}
    near = difflib.get_close_matches(str(word).casefold(), spellings, n=1)
    return f" Did you mean {spellings[near[0]]!r}?" if near else ""
