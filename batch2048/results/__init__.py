"""The result table's columns, its encodings, and the files that are written."""
