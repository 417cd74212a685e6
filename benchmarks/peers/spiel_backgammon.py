"""OpenSpiel (`pip install open_spiel`) as an oracle for the legal moves of backgammon."""

import random

import pyspiel

import thorndike as td


def _side(state, player):
    """26 counts, as this library numbers them."""
    points = [state.board(player, 24 - n if player == 0 else n - 1) for n in range(1, 25)]
    bar = int(state.observation_tensor(player)[192])
    return (15 - bar - sum(points), *points, bar)


def _turn_ends(state):
    """The states after each whole turn. OpenSpiel plays a double as two actions."""
    for action in state.legal_actions():
        child = state.child(action)
        if child.current_player() == state.current_player():
            yield from (child.child(second) for second in child.legal_actions())
        else:
            yield child


def disagreements(positions, seed=0):
    """How many positions of random games have other sets of results here than in OpenSpiel."""
    ours, theirs, draw = td.game("backgammon"), pyspiel.load_game("backgammon"), random.Random(seed)
    state, wrong = theirs.new_initial_state(), 0
    for _ in range(positions):
        state = theirs.new_initial_state() if state.is_terminal() else state
        state.apply_action(draw.choice(state.legal_actions()))
        me = state.current_player()
        dice = [int(die) for die in state.observation_tensor(me)[198:]]
        ends = list(_turn_ends(state))
        position = ours.position(_side(state, me), _side(state, 1 - me), dice)
        found = [tuple(map(tuple, ours.sides(after))) for after in ours.moves(position).values()]
        wrong += sorted(found) != sorted({(_side(end, 1 - me), _side(end, me)) for end in ends})
        state = draw.choice(ends)
    return wrong
