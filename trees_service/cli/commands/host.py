"""`install-host` and `uninstall-host`: how a browser finds the service for Native Messaging."""

import json
import os
import re
import shlex
import sys
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from trees_service.cli.flags import Commands, add_command
from trees_service.cli.terminal import FAILURE, complain
from trees_service.render.escaping import printable

HOST_NAME = "trees_service"


class _Browser(NamedTuple):
    """Where a browser looks for one user's hosts."""

    linux: str  # under the configuration folder; Firefox's is under the home folder
    macos: str  # under ~/Library/Application Support
    windows: str  # under HKEY_CURRENT_USER\Software


_BROWSERS = {
    "chrome": _Browser("google-chrome/NativeMessagingHosts", "Google/Chrome", r"Google\Chrome"),
    "chromium": _Browser("chromium/NativeMessagingHosts", "Chromium", "Chromium"),
    "firefox": _Browser(".mozilla/native-messaging-hosts", "Mozilla", "Mozilla"),
}
_CHROME_ID = r"[a-p]{32}"
_FIREFOX_ID = r"[\w.-]*@[\w.-]+|\{[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\}"
# -P keeps the browser's working folder off the import path.
_PYTHON_ARGUMENTS = "-P -m trees_service --framing native"


def add(commands: Commands) -> None:
    adding = add_command(
        commands, "install-host", install, "let one browser extension start the service"
    )
    removing = add_command(commands, "uninstall-host", uninstall, "remove what install-host wrote")
    for command in (adding, removing):
        command.add_argument("--browser", required=True, choices=["chrome", "chromium", "firefox"])
        command.add_argument(
            "--user-data-dir",
            metavar="FOLDER",
            help="the folder that Chrome or Chromium is started with, if not its default "
            "(Linux and macOS)",
        )
    adding.add_argument(
        "--extension-id", required=True, metavar="ID", help="the only extension that may connect"
    )


def install(options: Namespace) -> int:
    if fault := _folder_fault(options) or _id_fault(options.browser, options.extension_id):
        complain(fault)
        return FAILURE
    manifest, launcher = _files(options)
    manifest.parent.mkdir(parents=True, exist_ok=True)
    launcher.write_bytes(_launcher_script())
    launcher.chmod(0o755)
    _say(f"Wrote {launcher}")
    content = _manifest(options.browser, options.extension_id, launcher)
    manifest.write_bytes(json.dumps(content, indent=2).encode() + b"\n")
    _say(f"Wrote {manifest}")
    if sys.platform == "win32":
        import winreg

        key = _registry_key(options.browser)
        winreg.SetValue(winreg.HKEY_CURRENT_USER, key, winreg.REG_SZ, str(manifest))
        _say(rf"Wrote HKEY_CURRENT_USER\{key}")
    _say(f'Only the extension {options.extension_id} may connect to "{HOST_NAME}".')
    return 0


def uninstall(options: Namespace) -> int:
    if fault := _folder_fault(options):
        complain(fault)
        return FAILURE
    removed: list[str] = []
    if sys.platform == "win32":
        import winreg

        key = _registry_key(options.browser)
        with suppress(FileNotFoundError):
            winreg.DeleteKey(winreg.HKEY_CURRENT_USER, key)
            removed.append(rf"HKEY_CURRENT_USER\{key}")
    for path in _files(options):
        with suppress(FileNotFoundError):
            path.unlink()
            removed.append(str(path))
    for name in removed:
        _say(f"Removed {name}")
    if not removed:
        _say(f"No host is installed in {_folder(options)}")
    return 0


def _id_fault(browser: str, extension_id: str) -> str | None:
    if browser == "firefox":
        pattern, form = _FIREFOX_ID, "name@example.org or a {UUID}, as about:debugging shows it"
    else:
        pattern, form = _CHROME_ID, "32 letters from a to p, as chrome://extensions shows it"
    if re.fullmatch(pattern, extension_id, re.ASCII):
        return None
    return f'"{extension_id}" is not a {browser} extension id, which is {form}.'


def _folder_fault(options: Namespace) -> str | None:
    if options.user_data_dir is None:
        return None
    if options.browser == "firefox" or sys.platform == "win32":
        return "Leave out --user-data-dir: Firefox, and all browsers on Windows, share their hosts."
    if os.path.expanduser(options.user_data_dir).startswith("~"):
        return f'--user-data-dir: "{options.user_data_dir}" is in no known user\'s home folder.'
    return None if options.user_data_dir else "--user-data-dir must name a folder."


def _files(options: Namespace) -> tuple[Path, Path]:
    """The manifest and the launcher."""
    stem = _folder(options) / HOST_NAME
    return stem.with_suffix(".json"), stem.with_suffix(".bat" if sys.platform == "win32" else ".sh")


def _folder(options: Namespace) -> Path:
    name: str = options.browser
    browser, home = _BROWSERS[name], Path.home()
    if options.user_data_dir:
        return Path(options.user_data_dir).expanduser().resolve() / "NativeMessagingHosts"
    if sys.platform == "win32":
        # Any folder will do, since the registry points to it.
        local = os.environ.get("LOCALAPPDATA") or home / "AppData" / "Local"
        return Path(local, "trees-service", name)
    if sys.platform == "darwin":
        return home / "Library" / "Application Support" / browser.macos / "NativeMessagingHosts"
    if name == "firefox":
        return home / browser.linux
    configuration = os.environ.get("CHROME_CONFIG_HOME") or os.environ.get("XDG_CONFIG_HOME")
    return Path(configuration or home / ".config", browser.linux).absolute()


def _registry_key(browser: str) -> str:
    return rf"Software\{_BROWSERS[browser].windows}\NativeMessagingHosts\{HOST_NAME}"


def _manifest(browser: str, extension_id: str, launcher: Path) -> dict[str, object]:
    if browser == "firefox":
        allowed = {"allowed_extensions": [extension_id]}
    else:
        allowed = {"allowed_origins": [f"chrome-extension://{extension_id}/"]}
    return {
        "name": HOST_NAME,
        "description": "Decision trees, bagging and boosting that show their working",
        "path": str(launcher),
        "type": "stdio",
        **allowed,
    }


def _launcher_script() -> bytes:
    """Runs this Python on this copy of the package, whatever the browser's environment is."""
    packages = str(Path(__file__).parents[3])
    if sys.platform == "win32":
        lines = [
            "@echo off",
            "setlocal DisableDelayedExpansion",
            # cmd must read the paths below as UTF-8, and chcp must not touch the browser's pipes.
            r'"%SystemRoot%\System32\chcp.com" 65001 <nul >nul',
            f'set "PYTHONPATH={packages.replace("%", "%%")}"',
            f'"{sys.executable.replace("%", "%%")}" {_PYTHON_ARGUMENTS}',
        ]
        return "".join(f"{line}\r\n" for line in lines).encode()
    return os.fsencode(
        "#!/bin/sh\n"
        f"export PYTHONPATH={shlex.quote(packages)}\n"
        f"exec {shlex.quote(sys.executable)} {_PYTHON_ARGUMENTS}\n"
    )


def _say(message: str) -> None:
    print(printable(message))
