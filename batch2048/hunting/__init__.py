"""Finds boards that solvers get wrong, and shrinks them.

    hunt.py      the steps, on all cores; the first looks among the boards of traps.py
    suspect.py   one solver's answers, against the truth
    causes.py    a failure's likely cause, where that is plain
    shrink.py    from that failure to a small one, among the boards of smaller.py
    cover.py     a few boards on which all caught solvers fail

Which boards count depends only on the seed and on the solvers' answers. The clock only ends a step.
"""
