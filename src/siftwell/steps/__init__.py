"""The steps of a workflow. `family/name.py` holds the step of that name; helpers start with `_`."""
