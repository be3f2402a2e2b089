"""Workflow files: the document, its parameters, and the graph of steps that it describes."""
