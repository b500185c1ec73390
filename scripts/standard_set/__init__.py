"""The parts of make_standard_set.py.

solutions.py   every solution of a board, with measurements of each of its moves
traits.py      what all solutions of a board have in common
breeding.py    a few boards that have many traits between them
"""
