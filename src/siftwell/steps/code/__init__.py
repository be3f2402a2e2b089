"""Steps that run what a user has written: a query, a script or another workflow."""
