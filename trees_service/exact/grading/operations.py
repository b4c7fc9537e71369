"""The operations for teachers, by name."""

from trees_service.exact.grading.exercise import exercise
from trees_service.exact.grading.grade import grade
from trees_service.exact.grading.split import split

__all__ = ["exercise", "grade", "split"]
