"""Finds boards that solvers get wrong, and shrinks them.

    hunt.py      the steps, on all cores; the first looks in the standard set, and then among the boards of traps.py
    suspect.py   one solver's answers, against the truth
    shrink.py    from that failure to a small one, among the boards of smaller.py
    causes.py    the known mistake that fits its answers
    cover.py     a few boards on which all caught solvers fail
    account.py   what is said about each solver

Which boards count depends only on the seed and on the solvers' answers. The clock only ends a step.
"""
