"""What is made of result rows: the summary, a diff, a replay of their moves, and one board's solution.

A summary goes from a tally to DataFrames (figures.py), to a document (summary.py), to a format (document/).
"""
