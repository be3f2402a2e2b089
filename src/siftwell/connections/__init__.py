"""External systems: databases, stores of files and queues."""
