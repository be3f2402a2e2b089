"""Finds the records that stand for the same person, household or organisation."""
