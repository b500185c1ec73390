"""From a dataset to result rows. docs/design.md follows one board through it.

What is done    run.py sets it up, as a plan.py. block.py is a block's whole life, and uses leftovers.py,
                slow_board.py and rows.py. shard.py gives an input a result file of its own.
Who does it     scheduler.py hands the tasks.py of those jobs to local.py's workers, or to cluster.py's.
What is kept    output.py opens the journal.py of pieces.py, for --resume.
"""
