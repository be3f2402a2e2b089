"""Looks at the rows of any port of a workflow, without any of its effects."""
