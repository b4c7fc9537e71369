"""The requests, model settings, replies and stored formats of the table operations."""
