"""Who does the work: scheduler.py hands the tasks.py of jobs to a pool of workers."""
