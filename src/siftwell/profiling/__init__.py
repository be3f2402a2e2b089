"""Exact figures about each column of a table, and the rules that they suggest."""
