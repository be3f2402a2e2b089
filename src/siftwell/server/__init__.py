"""The REST API, and the studio that is served beside it."""
