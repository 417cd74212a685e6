"""`reproduce`."""

from typing import Any

from thorndike.api.problems import spelled_alike
from thorndike.engine.settings import with_options
from thorndike.errors import InputError, suggestion
from thorndike.studies.catalog import STUDIES
from thorndike.studies.study import Findings, Study


def reproduce(name: str, **settings: Any) -> Findings:
    """Run a published experiment again, and check what it found. `settings` include `seed`."""
    return study_named(name, **settings).run()


def study_named(name: str, /, **settings: Any) -> Study:
    if known := spelled_alike(str(name), STUDIES):
        return with_options(STUDIES[known], **settings)
    raise InputError(
        f"There is no study {name!r}.{suggestion(name, STUDIES)} Choose from {', '.join(STUDIES)}."
    )


def studies_named(name: str, /, **settings: Any) -> list[Study]:
    """One study, or every one for "all"."""
    return [study_named(each, **settings) for each in (STUDIES if name == "all" else [name])]
