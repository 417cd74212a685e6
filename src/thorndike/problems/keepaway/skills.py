"""What players do without being taught, after Kuhlmann and Stone's benchmark players."""

import math
from typing import NamedTuple

import numpy as np

from thorndike.engine.complex_product import times
from thorndike.engine.memory import frozen
from thorndike.engine.parts import inline, part
from thorndike.problems.keepaway.pitch import BALL, KEEPERS, PLAYERS, TOUCHING, Pitch
from thorndike.problems.keepaway.plane import length, relative, squared, unit

_HORIZON = 30  # Steps that a player looks ahead.
_ON_COURSE = math.tan(math.radians(7.0))
_NEAR_ENOUGH = 1.5
_CONE = 0.3  # Half its width, for each metre of a pass.
_THREAT, _PRESSURE = 5.0, 2.0  # Distances of an opponent from the ball.


@part
class Meeting(NamedTuple):
    """When and where a player can first reach the ball."""

    steps: int
    point: complex
    must_turn: bool


@inline
def meeting(pitch: Pitch, player: int, roll: complex) -> Meeting:
    """For a ball that is expected to set off at the velocity `roll`."""
    physics, point, drift = pitch.physics, pitch.places[BALL], pitch.velocities[player]
    gap = point - pitch.places[player]
    speed = run = 0.0
    for steps in range(1, _HORIZON):
        point, gap = point + roll, gap + roll - drift
        roll, drift = times(roll, physics.ball_decay), times(drift, physics.player_decay)
        speed = min(speed * physics.player_decay + physics.dash, physics.player_speed)
        run_after_turning, run = run, run + speed
        seen = relative(gap, pitch.facings[player])
        if squared(seen - min(max(seen.real, 0.0), run)) < physics.reach**2:
            return Meeting(steps, point, False)
        if squared(gap) < (physics.reach + run_after_turning) ** 2:
            return Meeting(steps, point, True)
    return Meeting(_HORIZON, point, not _is_on_course(pitch, player, point))


@inline
def _is_on_course(pitch: Pitch, player: int, point: complex) -> bool:
    seen = relative(point - pitch.coasted(player), pitch.facings[player])
    return abs(seen.imag) <= _ON_COURSE * seen.real


@inline
def head_for(pitch: Pitch, player: int, point: complex, must_turn: bool) -> None:
    if must_turn:
        pitch.turn(player, point)
    else:
        pitch.dash(player, point)


@inline
def shielding(pitch: Pitch, player: int, stretch: float) -> complex:
    """The ball's velocity for keeping it behind the body, at a share `stretch` of the reach."""
    first, end = (KEEPERS, PLAYERS) if player < KEEPERS else (0, KEEPERS)
    rival, side = pitch.nearest(pitch.places[BALL], first, end), pitch.facings[player]
    if length(pitch.places[rival] - pitch.places[BALL]) < _THREAT:
        away = unit(pitch.places[player] - pitch.places[rival])
        is_going_left = relative(pitch.facings[rival], away).imag > 0.0
        side = away * unit(1.0 - 1.0j if is_going_left else 1.0 + 1.0j)
    return _touch(pitch, player, side, stretch)


@inline
def passing(pitch: Pitch, player: int, mate: int, may_set_up: bool) -> complex:
    """The ball's velocity for a pass, or for a touch that sets up one too hard to kick at once."""
    physics, ball = pitch.physics, pitch.places[BALL]
    path = pitch.places[mate] - ball
    speed = min(physics.pass_speed + (1.0 - physics.ball_decay) * length(path), physics.ball_speed)
    velocity = unit(path) * speed
    if may_set_up:
        is_pressed = length(pitch.places[pitch.nearest(ball, KEEPERS, PLAYERS)] - ball) < _PRESSURE
        strength = physics.kick * (1.0 - pitch.awkwardness(player))
        if length(velocity - pitch.velocities[BALL]) > (1.3 if is_pressed else 1.05) * strength:
            return _touch(pitch, player, pitch.facings[player], 1 / 6)
    return velocity


@inline
def _touch(pitch: Pitch, player: int, side: complex, stretch: float) -> complex:
    spot = pitch.coasted(player) + side * (TOUCHING + stretch * (pitch.physics.reach - TOUCHING))
    return complex(spot - pitch.places[BALL])


@inline
def wait_at(pitch: Pitch, keeper: int, spot: complex) -> None:
    """Run to `spot`, and then face the ball."""
    is_there = length(spot - pitch.places[keeper]) < _NEAR_ENOUGH
    must_turn = is_there or not _is_on_course(pitch, keeper, spot)
    head_for(pitch, keeper, pitch.places[BALL] if is_there else spot, must_turn)


def waiting_spots(size: float) -> np.ndarray:
    """Where keepers may wait for a pass: a grid of 5 by 5, with margins of 15%."""
    lines = np.linspace(-0.35, 0.35, 5) * size
    return frozen(np.add.outer(lines, 1j * lines).ravel())


@inline
def open_spot(
    pitch: Pitch, keeper: int, passer: complex, spots: np.ndarray, crowding: np.ndarray
) -> complex:
    """The least crowded of `spots` that a pass can reach, or the centre. `crowding` is scratch."""
    for index in range(len(spots)):
        crowding[index] = 0.0
    for player in range(pitch.players()):
        if player != keeper:
            place = pitch.places[player]
            for index in range(len(spots)):  # Innermost, so that it is vectorised.
                crowding[index] += 1.0 / (length(place - spots[index]) + 1e-9)
    best, least = 0.0j, math.inf
    for index in range(len(spots)):
        if crowding[index] < least and _is_clear(pitch, passer, spots[index]):
            best, least = spots[index], crowding[index]
    return best


@inline
def _is_clear(pitch: Pitch, start: complex, end: complex) -> bool:
    for taker in range(KEEPERS, PLAYERS):
        offset = pitch.places[taker] - start
        seen = relative(offset, end - start)
        if abs(seen.imag) < _CONE * seen.real and squared(offset) < squared(end - start):
            return False
    return True
