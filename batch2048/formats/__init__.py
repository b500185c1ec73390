"""Files in and out.

source → a reader per format → Sheet (columns of text) → Records (boards as arrays) → result table → writer
"""
