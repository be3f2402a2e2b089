"""Users and their rights, encryption keys, and what a run on the server may reach."""
