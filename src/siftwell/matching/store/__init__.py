"""The duplicate store: records that are matched once, and keep their cluster ids from one load to the next."""
