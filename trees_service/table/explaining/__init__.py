"""Showing a fitted model: its tree, what each feature does, and why a row got its answer."""
