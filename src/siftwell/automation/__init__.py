"""What a server does: worker processes, queued runs, and the schedules and events that start them."""
