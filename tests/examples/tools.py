"""Tools from outside Python's test extra. A test skips without them, except in CI."""

import os
import shutil

import pytest

from tests.support import ROOT


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(*names):
    """The first of these that is on PATH."""
    found = next(filter(None, map(shutil.which, names)), None)
    return found or missing(f"{names[0]} is not on PATH")


def npm_package(folder, name):
    path = ROOT / folder / "node_modules" / name
    return path if path.is_dir() else missing(f"{name} is missing: npm --prefix {folder} install")
