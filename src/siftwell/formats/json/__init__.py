"""JSON: an array of objects, or one object on each line."""
