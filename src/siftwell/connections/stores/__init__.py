"""External systems that hold files."""
