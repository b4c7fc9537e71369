"""The page as a static site, in which this very engine runs on Pyodide."""

import shutil
import subprocess
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from trees_service.playground.files import INDEX, page_files
from trees_service.protocol.errors import InvalidRequest, NotInstalled

PYODIDE = "314.0.8"
_PYTHON, _PLATFORM = "3.14", "pyemscripten_2026_0_wasm32"  # that Pyodide's
_WHEELS = (
    "annotated-types==0.9.0",
    "numpy==2.6.0",
    "pydantic==2.14.4",
    "pydantic-core==2.50.5",
    "typing-extensions==4.16.0",
    "typing-inspection==0.4.5",
)
# Not every host knows that .mjs is a script.
_RUNTIME = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    **{name: name for name in ("pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")},
}
_UNUSED_FOLDERS = {
    "tests",
    "f2py",
    "random",
    "include",
    "classroom",
    "cli",
    "playground",
    "render",
    "table",
    "v1",
}
_ENGINE = "engine.zip"
_SITE = Path(__file__).parent / "site"


def export(folder: Path) -> None:
    """Nothing appears in `folder` until all is ready. Files that are not the site's are kept."""
    if folder.is_dir() and not (folder / _ENGINE).is_file() and _holds_a_site_file(folder):
        raise InvalidRequest(f"{folder} has files that the site would replace. Name a new folder.")
    folder = folder.resolve()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir():
        raise InvalidRequest(f"{nearest} is a file, not a folder.")
    with TemporaryDirectory() as fetched, TemporaryDirectory(".part", ".", nearest) as draft:
        _write_site(Path(draft), *_fetch(Path(fetched)))
        folder.mkdir(parents=True, exist_ok=True)
        for path in sorted(Path(draft).iterdir(), key=lambda path: path.name == "index.html"):
            path.replace(folder / path.name)


def _holds_a_site_file(folder: Path) -> bool:
    ours = {"index.html", *page_files(), *(path.name for path in _SITE.iterdir())}
    return any(path.name in ours for path in folder.iterdir())


def _fetch(folder: Path) -> tuple[Path, list[Path]]:
    """Pyodide's package, and the wheels."""
    npm = shutil.which("npm")
    if npm is None:
        raise NotInstalled("The export fetches Pyodide with npm, which comes with Node.js.")
    _run(f"npm could not fetch Pyodide {PYODIDE}", folder, npm, "pack", f"pyodide@{PYODIDE}")
    wanted = (
        "--no-deps",
        "--only-binary=:all:",
        "--python-version",
        _PYTHON,
        "--platform",
        _PLATFORM,
    )
    pip = sys.executable, "-m", "pip", "--disable-pip-version-check", "download"
    _run("pip could not fetch the wheels for Pyodide", folder, *pip, *wanted, *_WHEELS)
    return next(folder.glob("*.tgz")), sorted(folder.glob("*.whl"))


def _run(failure: str, folder: Path, *command: str) -> None:
    done = subprocess.run(
        command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, errors="replace"
    )
    if done.returncode:
        lines = [line for line in done.stderr.splitlines() if "error" in line.lower()]
        raise NotInstalled(f"{failure}: {' '.join(lines[:3] or [done.stderr.strip()])[:400]}")


def _write_site(site: Path, pyodide: Path, wheels: list[Path]) -> None:
    files = page_files()
    files["index.html"] = files.pop(INDEX).replace(b'data-engine="http"', b'data-engine="worker"')
    files |= {
        path.name: path.read_bytes() for path in _SITE.iterdir() if path.suffix in (".js", ".txt")
    }
    with tarfile.open(pyodide) as package:
        for member in package:
            name = _RUNTIME.get(member.name.removeprefix("package/"))
            if name and (content := package.extractfile(member)):
                files[name] = content.read()
    for name, data in files.items():
        (site / name).write_bytes(data)
    with zipfile.ZipFile(site / _ENGINE, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in _python_files(wheels):
            is_unused = _UNUSED_FOLDERS.intersection(name.split("/")[1:-1]) or name.endswith(
                (".pyi", ".a")
            )
            if ".dist-info/" in name or not is_unused:  # which holds the licences
                archive.writestr(name, data)


def _python_files(wheels: list[Path]) -> Iterator[tuple[str, bytes]]:
    package = Path(__file__).parents[1]
    for path in sorted(package.rglob("*.py")):
        yield path.relative_to(package.parent).as_posix(), path.read_bytes()
    yield "orjson.py", (_SITE / "orjson_stand_in.py").read_bytes()
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            yield from (
                (name, archive.read(name)) for name in archive.namelist() if name[-1] != "/"
            )
