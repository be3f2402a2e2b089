"""Steps that put something on the run's report."""
