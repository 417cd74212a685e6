"""What the library offers, with options and their defaults."""

import dataclasses
import inspect
from typing import Any

from thorndike.agents.agent import Agent
from thorndike.agents.catalog import AGENTS
from thorndike.api.problems import spelled_alike
from thorndike.engine.settings import OUR_SETTINGS, Settings
from thorndike.errors import InputError, suggestion
from thorndike.problems.catalog import PROBLEMS
from thorndike.problems.changing_grids import ChangingGrid
from thorndike.problems.grid import GridRules


def catalog(name: str | None = None) -> dict[str, dict[str, Any]]:
    """Agents, the settings that they take, and problems; or just the one called `name`."""
    settings = {
        key: cls
        for key, cls in OUR_SETTINGS.items()
        if not (issubclass(cls, Agent) or inspect.isabstract(cls) or cls.is_internal)
    }
    kinds: dict[str, dict[str, Any]] = {
        "agents": AGENTS,
        "settings": settings,
        "problems": PROBLEMS,
    }
    if name:
        known = [key for makers in kinds.values() for key in makers]
        if not (key := spelled_alike(name, known)):
            raise InputError(
                f"No agent, setting or built-in problem is called {name!r}."
                f"{suggestion(name, known)} `thorndike list` shows them all."
            )
        kinds = {kind: {key: makers[key]} for kind, makers in kinds.items() if key in makers}
    return {
        kind: {key: _entry(maker, bool(name)) for key, maker in sorted(makers.items())}
        for kind, makers in kinds.items()
    }


def _entry(maker: Any, in_full: bool) -> dict[str, Any]:
    fields = dataclasses.fields(maker) if dataclasses.is_dataclass(maker) else ()
    meanings = {field.name: field.metadata.get("meaning", "") for field in fields}
    options: dict[str, dict[str, Any]] = {}
    for name, parameter in inspect.signature(maker).parameters.items():
        if parameter.kind != parameter.VAR_KEYWORD:
            default = parameter.default
            options[name] = {"meaning": meanings.get(name, "")}
            if default is not parameter.empty:
                options[name]["default"] = (
                    repr(default) if isinstance(default, Settings) else default
                )
        elif in_full:  # Grids take the rules of a grid too.
            made = maker()
            rules = (made.after if isinstance(made, ChangingGrid) else made).rules
            options |= {
                f.name: {"default": getattr(rules, f.name), "meaning": f.metadata["meaning"]}
                for f in dataclasses.fields(GridRules)
            }
    return {"about": (inspect.getdoc(maker) or "").partition("\n")[0], "options": options}
