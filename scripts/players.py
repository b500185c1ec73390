#!/usr/bin/env python3
"""Answer puzzles in JSON Lines with two weak strategies, in the place of a model: players.py PUZZLES > ANSWERS.

With --replies, they write whole replies as a model would, and `random` gives several samples for each board.
"""

import argparse
import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent))  # the rules are plain Python, so nothing need be installed

from batch2048.board.rules import DEFAULT_DEPTH, MOVES, Board, largest_tile, move, replay, tile_count

TRIES = 30
SAMPLES = 4
WORDS = {"L": "left", "R": "right", "U": "up", "D": "down"}


def greedy(board: Board, depth: int) -> str:
    """Always the move that leaves the fewest tiles, of those that change the board."""
    moves = ""
    position = board
    for _ in range(depth):
        following = {direction: move(position, direction) for direction in MOVES}
        moves += min(MOVES, key=lambda way: (following[way] == position, tile_count(following[way])))
        position = following[moves[-1]]
    return ", ".join(map(WORDS.__getitem__, until_best(board, moves)[1]))


def best_of_random(board: Board, depth: int, rng: random.Random) -> str:
    tries = [until_best(board, "".join(rng.choices(MOVES, k=depth))) for _ in range(TRIES)]
    return max(tries, key=lambda tried: (tried[0], -len(tried[1])))[1]


def until_best(board: Board, moves: str) -> tuple[int, str]:
    tiles = list(map(largest_tile, replay(board, moves)))
    return tiles[-1], moves[: tiles.index(tiles[-1])]


def answers(puzzles: Path, as_replies: bool = False) -> Iterator[str]:
    for line in puzzles.read_text("utf-8").splitlines():
        puzzle = json.loads(line)
        name, board, depth = puzzle["id"], puzzle["board"], puzzle.get("depth", DEFAULT_DEPTH)
        rng = random.Random(name)
        if as_replies:
            reply = f"I merge whatever I can.\n\n**Answer:** {greedy(board, depth) or 'none'}."
            yield json.dumps({"id": name, "model": "greedy", "reply": reply})
            tries = [best_of_random(board, depth, rng) for _ in range(SAMPLES)]
            replies = [f"<think>Let me try a few.</think>\n<answer>{moves}</answer>" for moves in tries]
            yield json.dumps({"id": name, "model": "random", "reply": replies})
        else:
            yield json.dumps({"id": name, "player": "greedy", "moves": greedy(board, depth)})
            yield json.dumps({"id": name, "player": "random", "moves": best_of_random(board, depth, rng)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("puzzles", type=Path)
    parser.add_argument("--replies", action="store_true")
    arguments = parser.parse_args()
    print(*answers(arguments.puzzles, arguments.replies), sep="\n")
