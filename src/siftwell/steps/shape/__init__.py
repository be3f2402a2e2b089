"""Steps that reshape one table."""
