"""Open pictures and turn them into vectors."""
