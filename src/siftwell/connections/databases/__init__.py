"""Systems that hold tables. Steps see them through `session.Session`."""
