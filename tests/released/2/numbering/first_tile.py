def solve(board, depth):
    return board[0][0]
