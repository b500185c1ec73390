#!/usr/bin/env python3
"""Answer puzzles in JSON Lines with two weak strategies, in the place of a model: players.py PUZZLES > ANSWERS."""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))  # the rules are plain Python, so nothing need be installed

from batch2048.rules import MOVES, Board, largest_tile, move, replay, tile_count

TRIES = 30
WORDS = {"L": "left", "R": "right", "U": "up", "D": "down"}


def greedy(board: Board, depth: int) -> str:
    """Always the move that leaves the fewest tiles, of those that change the board."""
    moves = ""
    for _ in range(depth):
        following = {own: move(board, own) for own in MOVES}
        moves += min(MOVES, key=lambda own: (following[own] == board, tile_count(following[own])))
        board = following[moves[-1]]
    return moves


def until_best(board: Board, moves: str) -> tuple[int, str]:
    tiles = list(map(largest_tile, replay(board, moves)))
    return tiles[-1], moves[: tiles.index(tiles[-1])]


def answers(puzzles: Path) -> Iterator[str]:
    for line in puzzles.read_text("utf-8").splitlines():
        puzzle = json.loads(line)
        name, board, depth = puzzle["id"], puzzle["board"], puzzle["depth"]
        moves = until_best(board, greedy(board, depth))[1]
        yield json.dumps({"id": name, "player": "greedy", "moves": ", ".join(map(WORDS.__getitem__, moves))})

        rng = random.Random(name)
        tries = [until_best(board, "".join(rng.choices(MOVES, k=depth))) for _ in range(TRIES)]
        moves = max(tries, key=lambda own: (own[0], -len(own[1])))[1]
        yield json.dumps({"id": name, "player": "random", "moves": moves})


if __name__ == "__main__":
    print(*answers(Path(sys.argv[1])), sep="\n")
