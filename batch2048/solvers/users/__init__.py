"""Other people's code: `building` compiles it, the `warden` runs it, and `verdicts` says what went wrong."""

USERS_TIME_LIMIT = 10.0  # seconds per board, unless the user gives another
