"""Removes people, or a dataset's data, from everything that Siftwell keeps."""
