"""What is made of result rows: the summary, a diff, a replay of their moves, and one board's solution.

A summary goes from a tally to DataFrames (figures.py), to a document (summary.py), to a format (document/).
compared.py makes that of `compare` from the same parts, and adds its own:

    comparison.py   each solver's speed.py against another
    gate.py         whether that is too slow; timing.py measures it again
    scoreboard.py   the verdicts
    history.py      the revisions of one solver
"""
