"""Who does the work. scheduler.py hands the tasks.py of jobs to a pool, which choice.py chooses.

in_parent.py    one thread of this process
processes.py    our own processes, which run worker.py; handover.py changes to them from that thread
backend.py      any backend of joblib's
cluster.py      a Dask cluster
"""
