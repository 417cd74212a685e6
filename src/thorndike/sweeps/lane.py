"""The loop of one cheap run, in the form that suits a lane of a vector."""

from collections.abc import Callable
from types import NoneType
from typing import Any, NamedTuple, get_type_hints

from thorndike.engine.parts import inline, part
from thorndike.engine.registers import Layout, in_registers, layout_of
from thorndike.experiments.interaction import BAD_ACTION, RUNNING, Interaction
from thorndike.problems.model_world import ModelWorld
from thorndike.sweeps.interleaving import choosing_later
from thorndike.sweeps.kernels import member_at

_MOST_ITEMS_IN_REGISTERS = 2  # Longer arrays are indexed by states or actions.

Slots = tuple[int, bool, bool]
"""A model's `width` and `aliases`, and whether it has just one start."""


class Form(NamedTuple):
    """What is fixed when compiling, besides types. Vectors would take both sides of each test."""

    layout: Layout
    slots: Slots | None
    chooses_first: bool
    """Whether the learner picks its next action before it learns."""


def form_of(run: Any) -> Form:
    chooses_first = get_type_hints(run.agent.learner.learn)["return"] is not NoneType
    world = run.world
    slots = (world.width, world.aliases, world.starts == 1) if type(world) is ModelWorld else None
    return Form(layout_of(run, _MOST_ITEMS_IN_REGISTERS), slots, chooses_first)


@inline
def _with_slots(run: Any, slots: Slots | None) -> Any:
    if slots is None:
        return run
    model, (width, aliases, has_one_start) = run.world, slots
    starts = 1 if has_one_start else model.starts
    world: Any = ModelWorld(model.slots, model.first, width, aliases, starts, model.actions)
    return Interaction(
        world, run.random, run.agent, run.log, run.states, run.actions, run.time_limit, run.position
    )


@part
class Lane(NamedTuple):
    run: Interaction

    def advance(self, steps: int, slots: Slots | None, chooses_first: bool) -> None:
        """Take at least one step. New episodes and old choose in one place, as lanes pass both."""
        run = _with_slots(choosing_later(self.run), slots)
        (state, action, age, total, status), left = run.resume(), steps
        while True:
            if age == 0:
                state = run.world.reset(run.random)
                if not run.states.admits(state):
                    raise RuntimeError
            if age == 0 or not chooses_first:
                action = run.agent.learner.act(state, run.agent.random)
            state, action, age, total, status = run.move((state, action, age, total, RUNNING))
            if status > BAD_ACTION:  # An action that is left for later counts as bad.
                raise RuntimeError
            left -= 1
            if left == 0:
                break
        run.suspend((state, action if chooses_first else 0, age, total, RUNNING), steps)


def lane_function(kind: Any, form: Form) -> Callable[[int, int, int], None]:
    """For pinned members of this Numba type."""
    advance, (_, slots, chooses_first) = in_registers(form.layout, "advance", False), form

    def lane(address: int, shift: int, steps: int) -> None:
        advance(Lane(member_at(address, kind, shift).interaction), (steps, slots, chooses_first))

    return lane
