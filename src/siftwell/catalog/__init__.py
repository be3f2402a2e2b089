"""The catalog: all that Siftwell keeps, except the rows of datasets."""
