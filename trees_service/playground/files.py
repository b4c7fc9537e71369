"""The page's files. There is one copy, which a browser can also load as an extension."""

from pathlib import Path

INDEX = "playground.html"
MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}

_HERE = Path(__file__).parent
_EXTENSION_ONLY = "background.js"


def page_files() -> dict[str, bytes]:
    """An install has them in the package; a checkout, where the extension is loaded from."""
    folder = _HERE / "page" if (_HERE / "page").is_dir() else _HERE.parents[1] / "examples/browser"
    return {
        path.name: path.read_bytes()
        for path in folder.iterdir()
        if path.suffix in MEDIA_TYPES and path.name != _EXTENSION_ONLY
    }
