"""From a dataset to result rows. docs/design.md follows one board through it.

What is done    run.py sets it up, as a plan.py. block.py is a block's whole life, and uses leftovers.py,
                slow_board.py and rows.py. shard.py gives an input a result file of its own.
Who does it     pool/ runs the tasks of those jobs, and progress.py shows how far they are.
Where it goes   output.py writes a file or a result_folder.py.
What is kept    saving/ holds the work for --resume, and earlier.py finds the answers for --update.
"""
