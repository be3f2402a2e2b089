"""A module for each resource. Its `router` is found by itself and put under /api."""
