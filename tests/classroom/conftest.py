import pytest

from tests.classroom.course import Course
from tests.playground.conftest import browser, profile  # noqa: F401


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)
