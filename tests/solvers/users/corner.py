"""A solver in a module that is quick to import."""


def corner(board, depth, factor=1):
    return factor * board[0][0]
