"""How the ball and the players move, after the RoboCup soccer server. Units are metres and steps.

In a step each player may turn, dash or kick. Then everything moves at once.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy import uint64

from thorndike.engine.complex_product import times
from thorndike.engine.memory import frozen
from thorndike.engine.parts import part
from thorndike.engine.random import Random
from thorndike.problems.keepaway.plane import angle_between, capped, length, relative, squared, unit

KEEPERS, PLAYERS = 3, 5
BALL = PLAYERS
"""Bodies are numbered: the keepers, then the takers, then the ball."""
STEP_SECONDS = 0.1
PLAYER_RADIUS, BALL_RADIUS = 0.3, 0.085
TOUCHING = PLAYER_RADIUS + BALL_RADIUS
_INERTIA = 5.0
_REBOUND = -0.1
_COMPASS = frozen(np.exp(2j * np.pi * np.arange(256) / 256))


@part
class Physics(NamedTuple):
    size: float
    ball_decay: float
    ball_speed: float
    ball_noise: float
    player_decay: float
    player_speed: float
    player_noise: float
    dash: float
    kick: float
    kick_noise: float
    reach: float
    pass_speed: float


@part
class Pitch(NamedTuple):
    physics: Physics
    places: np.ndarray  # By body, from the centre.
    velocities: np.ndarray
    pushes: np.ndarray  # What this step's dashes and kicks add to the velocities.
    facings: np.ndarray  # By player.
    noise: Random

    def players(self) -> int:
        """Loops up to the constant would be unrolled, and slow to compile."""
        return len(self.facings)

    def nearest(self, point: complex, first: int, end: int) -> int:
        """Of the players from `first` up to `end`."""
        nearest = first
        for player in range(first + 1, end):
            if squared(self.places[player] - point) < squared(self.places[nearest] - point):
                nearest = player
        return nearest

    def has_ball(self, player: int) -> bool:
        return squared(self.places[BALL] - self.places[player]) < self.physics.reach**2

    def coasted(self, player: int) -> complex:
        """Where a player will be after this step, unless it dashes."""
        return complex(self.places[player] + self.velocities[player])

    def turn(self, player: int, point: complex) -> None:
        """Face `point`, as nearly as the player's speed allows."""
        wanted = unit(point - self.coasted(player))
        most = math.pi / (1.0 + _INERTIA * length(self.velocities[player]))
        turn = relative(wanted, self.facings[player])
        if turn.real < math.cos(most):
            turn = complex(math.cos(most), math.copysign(math.sin(most), turn.imag))
            wanted = self.facings[player] * turn
        self.facings[player] = wanted

    def dash(self, player: int, point: complex) -> None:
        """Run straight ahead, and not past `point`."""
        ahead = relative(point - self.coasted(player), self.facings[player]).real
        self.pushes[player] = times(self.facings[player], min(max(ahead, 0.0), self.physics.dash))

    def awkwardness(self, player: int) -> float:
        """The share of a kick that is lost: up to a quarter each for a ball behind and far off."""
        offset = self.places[BALL] - self.places[player]
        behind = angle_between(offset, self.facings[player]) / math.pi
        far = max(length(offset) - TOUCHING, 0.0) / (self.physics.reach - TOUCHING)
        return 0.25 * (behind + far)

    def kick(self, player: int, velocity: complex) -> None:
        """Send the ball off at `velocity`. A kick that is too weak gives up speed before aim."""
        physics, awkwardness, aim = self.physics, self.awkwardness(player), unit(velocity)
        strength = physics.kick * (1.0 - awkwardness)
        wanted = relative(velocity - self.velocities[BALL], aim)
        across = min(max(wanted.imag, -strength), strength)
        spare = math.sqrt(strength * strength - across * across)
        push = complex(min(max(wanted.real, -spare), spare), across) * aim
        pace = length(self.velocities[BALL]) / (physics.ball_speed * physics.ball_decay)
        error = physics.kick_noise * length(push) / strength * (1.0 + awkwardness + 0.5 * pace)
        self.pushes[BALL] += push + self._jolt(error)

    def move(self) -> None:
        physics = self.physics
        for player in range(self.players()):
            self._glide(player, physics.player_speed, physics.player_noise, physics.player_decay)
        self.pushes[BALL] = capped(self.pushes[BALL], physics.kick)
        self._glide(BALL, physics.ball_speed, physics.ball_noise, physics.ball_decay)
        for body in range(1, len(self.places)):
            for player in range(body):
                self._collide(player, body, TOUCHING if body == BALL else 2.0 * PLAYER_RADIUS)

    def _glide(self, body: int, top_speed: float, noise: float, decay: float) -> None:
        velocity = capped(self.velocities[body] + self.pushes[body], top_speed)
        velocity += self._jolt(noise * length(velocity))
        self.places[body] += velocity
        # A body that has all but stopped does stop: arithmetic is slow on subnormal numbers.
        self.velocities[body] = times(velocity, decay) if squared(velocity) > 1e-18 else 0.0j
        self.pushes[body] = 0.0

    def _collide(self, first: int, second: int, apart: float) -> None:
        gap = self.places[second] - self.places[first]
        if squared(gap) < apart * apart:
            shove = unit(gap) * (0.5 * (apart - length(gap)))
            self.places[first] -= shove
            self.places[second] += shove
            self.velocities[first] *= _REBOUND
            self.velocities[second] *= _REBOUND

    def _jolt(self, most: float) -> complex:
        """In any direction, and of any length up to `most`."""
        bits = self.noise.bits()
        share = float(np.int64(bits >> uint64(11))) * 2.0**-53
        return times(_COMPASS[bits & uint64(len(_COMPASS) - 1)], most * share)


def new_pitch(physics: Physics) -> Pitch:
    places, velocities, pushes = (np.zeros(PLAYERS + 1, complex) for _ in range(3))
    facings, noise = np.ones(PLAYERS, complex), Random(np.zeros(1, uint64))
    return Pitch(physics, places, velocities, pushes, facings, noise)
