"""Steps that put tables together."""
