"""The `tables` extra, which a plain install lacks."""

from functools import cache
from importlib.util import find_spec

from trees_service.protocol.errors import NotInstalled

_LIBRARIES = ("bs4", "numba", "pyarrow", "python_calamine")


@cache
def require_tables() -> None:
    """Call before importing anything that works on tables or files."""
    if not all(map(find_spec, _LIBRARIES)):
        raise NotInstalled(
            'Tables and files need the "tables" extra. To install it, run this in the '
            'project\'s folder: pip install ".[tables]"'
        )
