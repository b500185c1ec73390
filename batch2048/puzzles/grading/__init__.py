"""Grading answers against boards.

boards ─ a run, once ─→ key ─┐
answers ─ block by block ────┴─→ judge ─→ graded rows ─→ a file or a DataFrame, and the scores
"""
