"""Delimited text. The engine reads regular files; Python's csv module is the judge of the others."""
