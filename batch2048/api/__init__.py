"""The Python API. Import its names from `batch2048` itself."""
