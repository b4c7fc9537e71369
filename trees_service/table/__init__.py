"""Experiments on a user's own table: compare, stability, tune, fit and predict."""
