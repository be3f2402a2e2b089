"""What a file can be wrapped in: compression, archives and encryption."""
