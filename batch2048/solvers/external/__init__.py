"""Users' solvers. A worker hands each board to its warden, which runs the program or the function."""
