"""Types, relations and formulas, and their spelling as SQL. Nothing here runs a query."""
