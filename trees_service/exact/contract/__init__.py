"""The requests and replies of the small models."""
