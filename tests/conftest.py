import os
import runpy
from importlib import import_module
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("TREES_EXAMPLES", 150)),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def compiled():
    """Compile the table engine once, before any test spawns a process that would."""
    import_module("trees_service.table.operations")


@pytest.fixture(scope="session")
def reference():
    """The reference script, as a function from a request to what it would print."""
    path = os.environ.get("TREES_REFERENCE")
    if not path:
        pytest.skip("TREES_REFERENCE does not name the reference script")
    script = SimpleNamespace(**runpy.run_path(path))

    def ask(request):
        try:
            return script.dispatch(request)
        except ValueError as error:
            return {"error": str(error)}

    ask.script = script
    return ask
