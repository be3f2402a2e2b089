"""Runs: build the steps, compute everything, then publish."""
