"""The mistakes that solvers are known to make, and boards that expose them.

catalogue.py   the mistakes, one entry each
kinds.py       what a solver with such a mistake answers
answers.py     what a real solver answers, and the truth
draw.py        random boards, and the hardest of them
standard.py    the standard set: few boards, on which every mistake of the catalogue fails, and most other cuts
"""

JUDGES_MAX_SIZE = 20
JUDGES_MAX_TILE = 1024
DEEPEST = 10  # boards are chosen, and mistakes named, up to this depth
