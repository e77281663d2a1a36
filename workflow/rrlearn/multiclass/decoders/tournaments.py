"""Tournaments, which ask only some of a round robin's models. All rows play each round together.

A drawn match goes to the larger class, which has the lower number.
"""

import numpy as np

from rrlearn.multiclass.coded import BinaryOutputs, Decoder
from rrlearn.support.jit import compiled
from rrlearn.support.stored_types import stored
from rrlearn.support.unkeyed import Label


@stored("dag")
def dag(outputs: BinaryOutputs) -> np.ndarray:
    """The first class plays the last, and the loser leaves. The score is the rounds survived."""
    n_classes, places = outputs.code.n_classes, np.arange(len(outputs.rows))
    scores = np.full((len(places), n_classes), float(n_classes))
    first, last = np.zeros_like(places), np.full_like(places, n_classes - 1)
    for played in range(1, n_classes):
        first_wins = _first_wins(outputs, first, last, places)
        scores[places, np.where(first_wins, last, first)] = played
        first, last = first + ~first_wins, last - first_wins
    return scores


@stored("knockout")
def knockout(outputs: BinaryOutputs) -> np.ndarray:
    """A seeded draw: the largest class meets the smallest, and has the bye in an odd field."""
    n_rows, n_classes = len(outputs.rows), outputs.code.n_classes
    scores, field = np.ones((n_rows, n_classes)), np.tile(np.arange(n_classes), (n_rows, 1))
    while field.shape[1] > 1:
        half, byes = divmod(field.shape[1], 2)
        first, second = field[:, byes : byes + half], field[:, ::-1][:, :half]
        places = np.repeat(np.arange(n_rows), half)
        wins = _first_wins(outputs, first.ravel(), second.ravel(), places).reshape(n_rows, half)
        field = np.hstack([field[:, :byes], np.where(wins, first, second)])
        scores[np.arange(n_rows)[:, None], field] += 1
    return scores


@stored("swiss")
def swiss(outputs: BinaryOutputs) -> np.ndarray:
    """⌈lg c⌉ rounds between neighbours in the standings. The score is the votes won."""
    n_rows, n_classes = len(outputs.rows), outputs.code.n_classes
    points = np.zeros((n_rows, n_classes))
    met = np.zeros((n_rows, n_classes, n_classes), bool)  # meeting itself is a class's bye
    for _ in range((n_classes - 1).bit_length()):
        order = _pair_off(np.argsort(-points, axis=1, kind="stable"), met)
        first, second = order[:, :-1:2].ravel(), order[:, 1::2].ravel()
        places = np.repeat(np.arange(n_rows), n_classes // 2)
        votes = outputs.play(first, second, places)
        points[places, first] += votes
        points[places, second] += outputs.copies - votes
        points[np.arange(n_rows), order[:, -1]] += outputs.copies * (n_classes % 2)
    return points


@stored("qweighted")
def qweighted(outputs: BinaryOutputs) -> np.ndarray:
    """Park and Fürnkranz (2007): the class that has lost least plays on until it has met all.

    No other class can then overtake it, so it is the winner of the full vote.
    """
    n_rows, n_classes = len(outputs.rows), outputs.code.n_classes
    # Votes lost × classes + the class's number: the smallest is the leader, ties included.
    standing = np.tile(np.arange(n_classes, dtype=np.int32), (n_rows, 1))
    met = np.tile(np.eye(n_classes, dtype=bool), (n_rows, 1, 1))
    matches, votes = np.zeros((3, n_rows), np.int64), np.zeros(0, np.int64)
    matches[2], count = np.arange(n_rows), n_rows
    while count := _next_matches(standing, met, matches, count, votes, outputs.copies):
        votes = outputs.play(matches[0, :count], matches[1, :count], matches[2, :count])
    return (n_classes - 1.0) * outputs.copies - standing // n_classes


def _first_wins(
    outputs: BinaryOutputs, first: np.ndarray, second: np.ndarray, places: np.ndarray
) -> np.ndarray:
    return 2 * outputs.play(first, second, places) + (first < second) > outputs.copies


@compiled
def _pair_off(order: np.ndarray, met: np.ndarray) -> np.ndarray:
    """Reorder the standings so that rivals lie side by side, and the class with a bye last."""
    n_classes = order.shape[1]
    playing = n_classes - n_classes % 2
    for row in range(len(order)):
        line, seen = order[row], met[row]
        if playing < n_classes:
            at = playing
            while seen[line[at], line[at]]:
                at -= 1
            seen[line[at], line[at]] = True
            for place in range(at, playing):
                line[place], line[place + 1] = line[place + 1], line[place]
        for top in range(0, playing, 2):
            at = top + 1
            while at < playing and seen[line[top], line[at]]:
                at += 1
            for place in range(at if at < playing else top + 1, top + 1, -1):
                line[place], line[place - 1] = line[place - 1], line[place]
            seen[line[top], line[top + 1]] = seen[line[top + 1], line[top]] = True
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
    """Enter the last results, and list (leader, rival, row) for each row that is still open."""
    n_classes, nobody, still_open = standing.shape[1], np.int32(2**31 - 1), 0
    for index in range(count):
        row = matches[2, index]
        if len(votes):
            standing[row, matches[0, index]] += (copies - votes[index]) * n_classes
            standing[row, matches[1, index]] += votes[index] * n_classes
        best = rival = nobody
        for label in range(n_classes):
            best = min(best, standing[row, label])
        leader = np.uint32(best) % np.uint32(n_classes)
        for label in range(n_classes):
            rival = min(rival, np.int32(standing[row, label] | nobody * met[row, leader, label]))
        if rival != nobody:
            other = np.uint32(rival) % np.uint32(n_classes)
            met[row, leader, other] = met[row, other, leader] = True
            matches[0, still_open], matches[1, still_open] = leader, other
            matches[2, still_open] = row
            still_open += 1
    return still_open


DAG = Decoder(dag, Label("decision DAG"), pairwise=True)
KNOCKOUT = Decoder(knockout, Label("knock-out"), pairwise=True)
SWISS = Decoder(swiss, Label("Swiss system"), pairwise=True)
QWEIGHTED = Decoder(qweighted, Label("QWeighted"), pairwise=True)
