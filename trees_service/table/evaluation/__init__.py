"""Scores, how far they can be trusted, and the verdict."""
