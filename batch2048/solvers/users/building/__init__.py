"""From a source file, perhaps as of a git revision, to a command. Nothing is written in the user's folders."""
