"""Solvers, all behind `interface.Solver`. `specs.solver_from` makes one from the text of `--solver`."""
