"""GNU Backgammon (`apt-get install gnubg`) as an opponent and a judge."""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import thorndike as td

PROGRAM = shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games")


class Gnubg:
    def __init__(self, questions, answers):
        self.game, self._questions, self._answers = td.game("backgammon"), questions, answers

    def _ask(self, positions, plies):
        boards = [[side[1:] for side in self.game.sides(p)[::-1]] for p in positions]
        asked = [
            [board, self.game.dice(p), plies] for board, p in zip(boards, positions, strict=True)
        ]
        print(json.dumps(asked), file=self._questions, flush=True)
        return zip(positions, json.loads(self._answers.readline()), strict=True)

    def equities(self, afterstates, plies):
        """For each, the expected points of the player who has just moved."""
        return [
            abs(self.game.points(p) or 0) or -theirs for p, theirs in self._ask(afterstates, plies)
        ]

    def play(self, positions, plies=0):
        """The positions after gnubg's moves."""
        return [self._after(position, steps) for position, steps in self._ask(positions, plies)]

    def _after(self, position, steps):
        mine, theirs = self.game.sides(position)
        for source, target in zip(steps[::2], steps[1::2], strict=True):
            mine[source], mine[max(target, 0)] = mine[source] - 1, mine[max(target, 0)] + 1
            if target > 0 and theirs[25 - target]:
                theirs[25 - target], theirs[25] = 0, theirs[25] + 1
        return self.game.position(theirs, mine, seat=1 - self.game.mover(position))


@contextlib.contextmanager
def running():
    (its_questions, questions), (answers, its_answers) = os.pipe(), os.pipe()
    script = Path(__file__).with_name("gnubg_side.py")
    with tempfile.TemporaryDirectory() as home:
        process = subprocess.Popen(
            [PROGRAM, "-t", "-q", "-r", "-p", script],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=(its_questions, its_answers),
            env={"HOME": home, "GNUBG_PIPES": f"{its_questions} {its_answers}"},
        )
        os.close(its_questions)
        os.close(its_answers)
        with process, os.fdopen(questions, "w") as asking, os.fdopen(answers) as hearing:
            yield Gnubg(asking, hearing)
