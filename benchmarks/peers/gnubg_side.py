"""Runs inside gnubg's own Python, and answers a JSON list of questions a line."""

import json
import os

import gnubg

for command in ("set player 0 human", "set player 1 human", "set jacoby off", "new game"):
    gnubg.command(command)
MONEY = gnubg.cubeinfo()


def answer(board, dice, plies):
    judge = {"cubeful": 0, "plies": plies, "deterministic": 1, "prune": 0, "noise": 0.0}
    if not dice:
        return gnubg.evaluate(board, MONEY, judge)[5]
    gnubg.command("set dice {} {}".format(*dice))
    return gnubg.findbestmove(board, MONEY, judge)


questions, answers = map(int, os.environ["GNUBG_PIPES"].split())
with os.fdopen(answers, "w") as out:
    for line in os.fdopen(questions):
        print(
            json.dumps([answer(*question) for question in json.loads(line)]), file=out, flush=True
        )
