"""Steps that judge data."""
