"""Other people's code: `building` compiles it, the `warden` runs it, and `faults` says what went wrong."""
