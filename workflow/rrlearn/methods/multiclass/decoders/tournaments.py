"""Tournaments, which ask only some of a round robin's models. All rows play each round together.

A drawn match goes to the larger class, which has the lower number.
"""

import numpy as np

from rrlearn.methods.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.support.jit import compiled
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label

LEADER, RIVAL, ROW = range(3)  # the parts of a match in QWeighted
NOBODY = np.int32(2**31 - 1)  # the worst standing; it has all bits set but the sign


@stored("dag")
def dag(outputs: BinaryOutputs) -> np.ndarray:
    """The first class plays the last, and the loser leaves. The score is the rounds survived."""
    n_rows = len(outputs.rows)
    n_classes = outputs.code.n_classes
    rows = np.arange(n_rows)
    scores = np.full((n_rows, n_classes), float(n_classes))
    first = np.full(n_rows, 0)
    last = np.full(n_rows, n_classes - 1)
    for played in range(1, n_classes):
        first_wins = _first_wins(outputs, first, last, rows)
        losers = np.where(first_wins, last, first)
        scores[rows, losers] = played
        first = np.where(first_wins, first, first + 1)
        last = np.where(first_wins, last - 1, last)
    return scores


@stored("knockout")
def knockout(outputs: BinaryOutputs) -> np.ndarray:
    """Play a seeded draw: the largest class meets the smallest, and has any bye."""
    n_rows = len(outputs.rows)
    n_classes = outputs.code.n_classes
    rows = np.arange(n_rows)
    scores = np.ones((n_rows, n_classes))
    field = np.tile(np.arange(n_classes), (n_rows, 1))  # the classes that are still in
    while field.shape[1] > 1:
        n_matches, n_byes = divmod(field.shape[1], 2)
        first = field[:, n_byes : n_byes + n_matches]
        second = np.fliplr(field)[:, :n_matches]
        first_wins = _first_wins(outputs, first.ravel(), second.ravel(), rows.repeat(n_matches))
        winners = np.where(first_wins.reshape(n_rows, n_matches), first, second)
        field = np.hstack([field[:, :n_byes], winners])
        scores[rows[:, None], field] += 1
    return scores


@stored("swiss")
def swiss(outputs: BinaryOutputs) -> np.ndarray:
    """Play ⌈lg c⌉ rounds between neighbours in the standings. The score is the votes won."""
    n_rows = len(outputs.rows)
    n_classes = outputs.code.n_classes
    rows = np.arange(n_rows)
    match_rows = rows.repeat(n_classes // 2)
    points = np.zeros((n_rows, n_classes))
    met = np.zeros((n_rows, n_classes, n_classes), bool)  # meeting itself is a class's bye
    n_rounds = (n_classes - 1).bit_length()
    for _ in range(n_rounds):
        order = _pair_off(np.argsort(-points, axis=1, kind="stable"), met)
        first = order[:, :-1:2].ravel()
        second = order[:, 1::2].ravel()
        votes = outputs.play(first, second, match_rows)
        points[match_rows, first] += votes
        points[match_rows, second] += outputs.copies - votes
        if n_classes % 2:  # a bye counts as a win
            points[rows, order[:, -1]] += outputs.copies
    return points


@stored("qweighted")
def qweighted(outputs: BinaryOutputs) -> np.ndarray:
    """Let the class that has lost least play until it has met all (Park and Fürnkranz 2007).

    No other class can then overtake it, so it is the winner of the full vote.
    """
    n_rows = len(outputs.rows)
    n_classes = outputs.code.n_classes
    # Votes lost × classes + the class's number: the smallest is the leader, ties included.
    standing = np.tile(np.arange(n_classes, dtype=np.int32), (n_rows, 1))
    met = np.tile(np.eye(n_classes, dtype=bool), (n_rows, 1, 1))
    matches = np.zeros((3, n_rows), np.int64)
    matches[ROW] = np.arange(n_rows)
    no_votes_yet = np.zeros(0, np.int64)
    count = _next_matches(standing, met, matches, n_rows, no_votes_yet, outputs.copies)
    while count > 0:
        votes = outputs.play(matches[LEADER, :count], matches[RIVAL, :count], matches[ROW, :count])
        count = _next_matches(standing, met, matches, count, votes, outputs.copies)
    most_votes = (n_classes - 1.0) * outputs.copies
    votes_lost = standing // n_classes
    return most_votes - votes_lost


def _first_wins(
    outputs: BinaryOutputs, first: np.ndarray, second: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    votes = outputs.play(first, second, rows)
    half = outputs.copies / 2
    return np.where(votes == half, first < second, votes > half)


@compiled
def _pair_off(order: np.ndarray, met: np.ndarray) -> np.ndarray:
    """Reorder the standings so that rivals lie side by side, and the class with a bye last."""
    n_classes = order.shape[1]
    n_playing = n_classes - n_classes % 2
    for row in range(len(order)):
        ranking = order[row]
        seen = met[row]
        if n_playing < n_classes:  # the bye goes to the lowest class that has had none
            bye = n_playing
            while seen[ranking[bye], ranking[bye]]:
                bye -= 1
            seen[ranking[bye], ranking[bye]] = True
            for at in range(bye, n_playing):
                ranking[at], ranking[at + 1] = ranking[at + 1], ranking[at]
        for top in range(0, n_playing, 2):
            rival = top + 1
            while rival < n_playing and seen[ranking[top], ranking[rival]]:
                rival += 1
            if rival < n_playing:  # or else it has met them all, and plays its neighbour again
                for at in range(rival, top + 1, -1):
                    ranking[at], ranking[at - 1] = ranking[at - 1], ranking[at]
            seen[ranking[top], ranking[top + 1]] = True
            seen[ranking[top + 1], ranking[top]] = True
    return order


@compiled
def _next_matches(
    standing: np.ndarray,
    met: np.ndarray,
    matches: np.ndarray,
    count: int,
    votes: np.ndarray,
    copies: int,
) -> int:
    """Enter the `votes` of the last `count` matches, write the next matches, and count them."""
    n_classes = standing.shape[1]
    n_next = 0
    for index in range(count):
        row = matches[ROW, index]
        if len(votes):
            standing[row, matches[LEADER, index]] += (copies - votes[index]) * n_classes
            standing[row, matches[RIVAL, index]] += votes[index] * n_classes
        best = NOBODY
        for label in range(n_classes):
            best = min(best, standing[row, label])
        leader = np.uint32(best) % np.uint32(n_classes)
        best_unmet = NOBODY
        for label in range(n_classes):
            mask = NOBODY * met[row, leader, label]  # hides a class that it has met, with no branch
            best_unmet = min(best_unmet, np.int32(standing[row, label] | mask))
        if best_unmet != NOBODY:
            rival = np.uint32(best_unmet) % np.uint32(n_classes)
            met[row, leader, rival] = True
            met[row, rival, leader] = True
            matches[LEADER, n_next] = leader
            matches[RIVAL, n_next] = rival
            matches[ROW, n_next] = row
            n_next += 1
    return n_next


DAG = Decoder(dag, Label("decision DAG"), pairwise=True)
KNOCKOUT = Decoder(knockout, Label("knock-out"), pairwise=True)
SWISS = Decoder(swiss, Label("Swiss system"), pairwise=True)
QWEIGHTED = Decoder(qweighted, Label("QWeighted"), pairwise=True)
