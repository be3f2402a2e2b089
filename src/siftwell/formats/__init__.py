"""Files: how each format is read into a relation and written from one."""
