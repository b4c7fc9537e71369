"""Testing another implementation of the reference protocol against this one."""
