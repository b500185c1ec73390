"""From records to result rows.

run.py         sets a run up, and joins its outcomes into tables in input order
scheduler.py   hands tasks to a pool: local.py, or cluster.py for Dask
backlog.py     cuts a chunk of boards into short tasks
split.py       spreads one slow board over the workers, in the rounds of tree.py
journal.py     keeps finished work on disk; output.py makes the file appear whole
"""
