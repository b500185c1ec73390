"""The rule for the verdict on some moves. `score` asks it of one answer, and `grade` of arrays of them."""

from batch2048.board.boards import Array


def shortcomings(
    length: Array | int, made_tile: Array | int, depth: Array | int, best_tile: Array | int, best_length: Array | int
) -> dict[str, Array | bool]:
    """Whether each holds. The first that does is the verdict, and with none it is `optimal`."""
    return {
        "too_long": length > depth,
        "worse": made_tile < best_tile,  # with a target, the moves may make more
        "longer": length > best_length,
    }
