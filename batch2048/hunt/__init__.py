"""Finds boards that solvers get wrong, and shrinks them. cli/hunting.py takes these steps, each in threads.py:

    suspect.py   one solver's answers, against the truth
    turns.py     its first failure, in the standard set or among the boards of traps.py
    shrink.py    from that failure to a small one, among the boards of smaller.py
    causes.py    the known mistake that fits its answers
    cover.py     a few boards on which all caught solvers fail
    account.py   what is said about each solver

Which boards count depends only on the seed and on the solvers' answers. The clock only ends a step.
"""
