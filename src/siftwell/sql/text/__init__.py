"""Text that spells numbers, dates, times and booleans: how it reads, and its conversion."""
