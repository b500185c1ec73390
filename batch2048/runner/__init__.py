"""From a dataset to result rows. docs/design.md has the story, and the words.

run.py        sets a run up from its options, as a plan, and yields its rows in input order
visit.py      what a worker does with a block: read, solve, and write the rows
scheduler.py  hands the tasks of jobs/ to one of the pools/
slow/         spreads one slow board over the workers
saving/       keeps finished work on disk, for --resume
"""
