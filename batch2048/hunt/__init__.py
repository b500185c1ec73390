"""Finds boards that solvers get wrong, shrinks them, and names the cause.

    hunting.py    a hunt from top to bottom
    diagnosis.py  only its last steps, for solvers that failed in a comparison

Their steps:

    suspect.py    one solver's answers, against the truth
    turns.py      its first failure, in the standard set or among the boards of traps.py
    fitting.py    the known mistakes that give its very answers
    shrink.py     from a failure to a small one, among the boards of smaller.py
    causes.py     what can be said for certain about that failure
    cover.py      a few boards on which all caught solvers fail
    account.py    what a hunt prints about each solver

Which boards count depends only on the seed and on the solvers' answers. The clock only ends a step.
"""
