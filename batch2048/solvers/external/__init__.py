"""Users' solvers: each of `kinds` says what to start for a board, and the `warden` runs it."""
