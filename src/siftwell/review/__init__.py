"""Review sets: rows that people correct and approve, and what is remembered of their work."""
