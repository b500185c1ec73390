"""The warden: a process that runs users' code for one thread, and sees that none outlives its limits or that thread.

    link.py       the worker's end           messages.py   what passes between the two
    serve.py      the warden's loop          waiting.py    its pipes and signals
    child.py      one process of a user's    family.py     what that started in turn, and the memory of them all
    stopwatch.py  its time                   idleness.py   whether a stream has said all
    folders.py    a source's empty folder    landlock.py   which keeps it from writing elsewhere

The warden imports the standard library alone, because a program's peak memory is never reported below
that of the process that started it.
"""
