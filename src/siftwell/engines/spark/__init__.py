"""Spark, locally or on a cluster. It shuffles the rows; its executors read and write them as the local engine does."""
