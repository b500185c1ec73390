"""What a run keeps: the journal.py of pieces.py for --resume, and the stamps of updates.py."""
