"""Models that need no training table: their trees, prediction, and storage."""
