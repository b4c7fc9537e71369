"""Judging a student's answer."""
