"""The finished work of a run that writes files. See docs/long-runs.md."""
