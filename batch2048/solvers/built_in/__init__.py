"""The compiled searches, plain.py and fast/. solvers.py puts them behind the interface, by way of kernel.py."""
