"""What a server computes: worker processes, the queue of runs, and their records."""
