"""A solver with a common mistake, for the manual's examples: a merged tile merges again."""


def slide(line: list[int]) -> list[int]:
    slid: list[int] = []
    for tile in filter(None, line):
        if slid and slid[-1] == tile:
            slid[-1] *= 2
        else:
            slid.append(tile)
    return slid + [0] * (len(line) - len(slid))


def solve(board: list[list[int]], depth: int) -> int:
    best = max(map(max, board))
    for _ in range(4 if depth else 0):
        board = [list(row) for row in zip(*board[::-1])]
        best = max(best, solve([slide(row) for row in board], depth - 1))
    return best
