"""Cheap runs, up to 32 at once in a core's vectors, with the results of lone runs."""

import functools
from typing import Any, NamedTuple

from numba.core.compiler_lock import global_compiler_lock

from thorndike.agents.exploration import SoftmaxChooser
from thorndike.agents.q_learning import QLearning
from thorndike.agents.sarsa import ExpectedSarsa, Sarsa
from thorndike.agents.schedules import VisitRate
from thorndike.engine.code_file import short_digest
from thorndike.engine.compile import kept_code, type_of
from thorndike.engine.parts import Part, is_ours
from thorndike.engine.spaces import FewActions
from thorndike.engine.stacking import Stack
from thorndike.engine.tree import part_classes, walk
from thorndike.engine.widening.arithmetic import Lanes
from thorndike.engine.widening.entry import Widened, loaded, processor, widened
from thorndike.engine.widening.listing import CannotWiden, Listing, listing_of
from thorndike.sweeps.branchless import counting
from thorndike.sweeps.cell import Cell
from thorndike.sweeps.kernels import RAISED
from thorndike.sweeps.lane import Form, form_of, lane_function
from thorndike.sweeps.machines import Core
from thorndike.sweeps.stacked import member_of

FEWEST_RUNS = 6  # Fewer are faster interleaved.
_FEWEST_LANES = Lanes(8, 4)  # One vector alone would spend its time waiting.


class Vectors(NamedTuple):
    """What suits a processor. More lanes would spill."""

    width: int
    most_lanes: int

    def lanes_for(self, runs: int) -> Lanes:
        """As few as take no more passes."""
        if runs <= _FEWEST_LANES.total:
            return _FEWEST_LANES
        passes = -(-runs // self.most_lanes)
        return Lanes(-(-runs // (passes * self.width)) * self.width, self.width)


WIDE, NARROW = Vectors(8, 32), Vectors(4, 16)
_TIMED = {"znver5": ("+avx512f", WIDE), "znver3": ("+avx2", NARROW)}


def vectors_here() -> Vectors | None:
    """None on a processor where they are not known to gain."""
    _, name, features = processor()
    feature, vectors = _TIMED.get(name, ("", None))
    return vectors if feature in features else None


def suits_lanes(cell: Cell) -> bool:
    """For a cheap cell. This saves trying those that take powers, or loop over many actions."""
    run = cell.example[0]
    parts = {type(piece) for _, piece in walk(run) if isinstance(piece, Part)}
    is_plain = type(cell.agent) in (QLearning, Sarsa, ExpectedSarsa) and all(map(is_ours, parts))
    return is_plain and type(run.actions) is FewActions and not {VisitRate, SoftmaxChooser} & parts


def code_for(cell: Cell, lanes: Lanes) -> Widened | None:
    """None if the run does something that lanes cannot do together."""
    member = member_of(counting(cell.example[0]), cell)
    with global_compiler_lock:  # Threads that ask at once share one compilation.
        return _code(type_of(member), form_of(member.interaction), lanes)


@functools.cache
def _code(kind: Any, form: Form, lanes: Lanes) -> Widened | None:
    def make() -> Any:
        name = f"lanes_{short_digest((kind, part_classes(kind), form, lanes))}"
        try:
            return widened(_listing(kind, form), lanes, name)
        except CannotWiden as reason:
            return str(reason)

    code = kept_code(lane_function, kind, (form, lanes, processor()), make)
    return None if isinstance(code, str) else loaded(code)


@functools.cache
def _listing(kind: Any, form: Form) -> Listing:
    return listing_of(lane_function(kind, form))


class Lockstep(Core):
    """Its stack, made with `counting`, fills all lanes. A fault in one run marks them all."""

    def __init__(self, stack: Stack, code: Widened) -> None:
        super().__init__(stack)
        self._code = code

    def _launch(self, most: int, steps: int, episodes: int) -> None:
        address, _, stride = self._where
        if not self._code(address, stride, len(self.taken), min(most, steps - self.taken[0])):
            self.statuses[:] = RAISED
