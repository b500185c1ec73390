"""From what the user names to solvers: the text of `--solver`, and the folders of `--solvers`."""
