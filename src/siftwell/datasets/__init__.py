"""Datasets: their schemas, batches, views and tags."""
