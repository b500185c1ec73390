"""The parts of benchmark.py. Each module lists its own in `PARTS`."""
