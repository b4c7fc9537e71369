"""install-host and uninstall-host. macOS and Windows are played by fakes of `sys` and `winreg`."""

import json
import os
import struct
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support import run
from trees_service.cli import arguments
from trees_service.cli.commands import host

CHROME_ID = "abcdefghijklmnop" * 2
IDS = {"chrome": CHROME_ID, "chromium": CHROME_ID, "firefox": "trees@example.org"}
AWKWARD = 'it\'s a "folder" $HOME `é` %s'

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="runs the shell launcher")


class FakeRegistry:
    HKEY_CURRENT_USER = "HKCU"
    REG_SZ = 1

    def __init__(self):
        self.values = {}

    def SetValue(self, root, key, kind, value):
        assert kind == self.REG_SZ
        self.values[root, key] = value

    def DeleteKey(self, root, key):
        if self.values.pop((root, key), None) is None:
            raise FileNotFoundError(key)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("XDG_CONFIG_HOME", "CHROME_CONFIG_HOME", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


@pytest.fixture(autouse=True)
def registry(monkeypatch):
    monkeypatch.setitem(sys.modules, "winreg", FakeRegistry())
    return sys.modules["winreg"].values


@pytest.fixture
def pretend(monkeypatch):
    def on(platform, executable=sys.executable):
        monkeypatch.setattr(host, "sys", SimpleNamespace(platform=platform, executable=executable))

    return on


def install(browser, *extra, extension_id=None):
    chosen = IDS[browser] if extension_id is None else extension_id
    return arguments.run(["install-host", "--browser", browser, "--extension-id", chosen, *extra])


def uninstall(browser, *extra):
    return arguments.run(["uninstall-host", "--browser", browser, *extra])


def files_in(folder):
    return {path for path in folder.rglob("*") if path.is_file()}


def describe_through(launcher, cwd):
    """Start the launcher as a browser would, but with a useless environment."""
    body = b'{"operation": "describe"}'
    result = subprocess.run(
        [launcher, f"chrome-extension://{CHROME_ID}/"],
        input=struct.pack("=I", len(body)) + body,
        capture_output=True,
        env={"PATH": ""},
        cwd=cwd,
        timeout=60,
    )
    assert (result.returncode, result.stderr) == (0, b"")
    return json.loads(result.stdout[4:])


@pytest.mark.parametrize(
    ("platform", "browser", "folder"),
    [
        ("linux", "chrome", ".config/google-chrome/NativeMessagingHosts"),
        ("linux", "chromium", ".config/chromium/NativeMessagingHosts"),
        ("linux", "firefox", ".mozilla/native-messaging-hosts"),
        ("darwin", "chrome", "Library/Application Support/Google/Chrome/NativeMessagingHosts"),
        ("darwin", "chromium", "Library/Application Support/Chromium/NativeMessagingHosts"),
        ("darwin", "firefox", "Library/Application Support/Mozilla/NativeMessagingHosts"),
        ("win32", "chrome", "AppData/Local/trees-service/chrome"),
        ("win32", "firefox", "AppData/Local/trees-service/firefox"),
    ],
)
def test_files_are_written_reported_and_removed(platform, browser, folder, pretend, home, capsys):
    pretend(platform)
    manifest = home / folder / "trees_service.json"
    launcher = manifest.with_suffix(".bat" if platform == "win32" else ".sh")

    assert install(browser) == 0
    assert files_in(home) == {manifest, launcher}
    content = json.loads(manifest.read_bytes())
    assert content.pop("description")
    allowed = (
        {"allowed_extensions": ["trees@example.org"]}
        if browser == "firefox"
        else {"allowed_origins": [f"chrome-extension://{CHROME_ID}/"]}
    )
    assert content == {"name": "trees_service", "path": str(launcher), "type": "stdio", **allowed}
    assert {f"Wrote {manifest}", f"Wrote {launcher}"} < set(capsys.readouterr().out.splitlines())

    neighbour = manifest.with_name("another_host.json")
    neighbour.touch()
    assert uninstall(browser) == 0
    assert files_in(home) == {neighbour}
    assert f"Removed {manifest}" in capsys.readouterr().out
    assert uninstall(browser) == 0
    assert capsys.readouterr().out == f"No host is installed in {manifest.parent}\n"


@pytest.mark.parametrize(
    ("browser", "vendor"),
    [("chrome", r"Google\Chrome"), ("chromium", "Chromium"), ("firefox", "Mozilla")],
)
def test_the_registry_points_to_the_manifest(browser, vendor, pretend, home, registry, monkeypatch):
    pretend("win32")
    monkeypatch.setenv("LOCALAPPDATA", str(home / "local"))
    install(browser)
    manifest = home / "local" / "trees-service" / browser / "trees_service.json"
    assert manifest.is_file()
    key = rf"Software\{vendor}\NativeMessagingHosts\trees_service"
    assert registry == {("HKCU", key): str(manifest)}
    uninstall(browser)
    assert registry == {}


def test_the_batch_file_quotes_its_python_and_prints_nothing(pretend, home):
    pretend("win32", r"C:\R&D 100%\é!\python.exe")
    install("chrome")
    lines = next(home.rglob("*.bat")).read_bytes().decode().split("\r\n")
    assert lines[0] == "@echo off"
    assert lines[-2:] == [r'"C:\R&D 100%%\é!\python.exe" -P -m trees_service --framing native', ""]


@pytest.mark.parametrize("variable", ["XDG_CONFIG_HOME", "CHROME_CONFIG_HOME"])
def test_chromium_follows_its_configuration_folder(variable, pretend, home, monkeypatch):
    pretend("linux")
    monkeypatch.setenv(variable, str(home / "moved"))
    install("chromium")
    assert (home / "moved/chromium/NativeMessagingHosts/trees_service.json").is_file()


def test_installing_again_replaces_the_allowed_extension(home):
    install("chrome")
    install("chrome", extension_id="p" * 32)
    content = json.loads(next(home.rglob("*.json")).read_bytes())
    assert content["allowed_origins"] == [f"chrome-extension://{'p' * 32}/"]


def test_firefox_takes_a_uuid():
    assert install("firefox", extension_id="{daf44bf7-a45e-4450-979c-91cf07434c3d}") == 0


@pytest.mark.parametrize(
    ("browser", "extension_id"),
    [
        *[("chrome", bad) for bad in ("", "*", "a" * 31, "z" * 32, CHROME_ID + "\n", "a@b.org")],
        *[("firefox", bad) for bad in ("", "*", CHROME_ID, "a b@c", "é@c", "{1234}")],
    ],
)
def test_a_bad_id_writes_nothing(browser, extension_id, home, capsys):
    assert install(browser, extension_id=extension_id) == 2
    assert f"is not a {browser} extension id" in capsys.readouterr().err
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("platform", "browser", "folder"),
    [("linux", "firefox", "~/profile"), ("win32", "chrome", "~/profile"), ("linux", "chrome", "")],
)
def test_a_useless_user_data_dir_is_refused(platform, browser, folder, pretend, home, capsys):
    pretend(platform)
    assert install(browser, "--user-data-dir", folder) == 2
    assert uninstall(browser, "--user-data-dir", folder) == 2
    assert "--user-data-dir" in capsys.readouterr().err
    assert list(home.iterdir()) == []


@posix_only
def test_a_folder_of_an_unknown_user_is_refused(home, capsys):
    assert install("chromium", "--user-data-dir", "~no-such-user/profile") == 2
    assert uninstall("chromium", "--user-data-dir", "~no-such-user/profile") == 2
    assert "~no-such-user" in capsys.readouterr().err


@posix_only
def test_the_command_installs_a_working_launcher_in_a_relative_folder(home):
    where = ["--browser", "chromium", "--user-data-dir", AWKWARD]
    result = run(b"", "install-host", *where, "--extension-id", CHROME_ID, cwd=home)
    assert (result.returncode, result.stderr) == (0, b"")
    manifest = home / AWKWARD / "NativeMessagingHosts" / "trees_service.json"
    launcher = json.loads(manifest.read_bytes())["path"]
    assert Path(launcher).is_absolute()

    elsewhere = home / "elsewhere"
    elsewhere.mkdir()
    (elsewhere / "trees_service.py").write_text("raise SystemExit('the wrong module')")
    assert describe_through(launcher, elsewhere)["protocol"] == 1

    assert run(b"", "uninstall-host", *where, cwd=home).returncode == 0
    assert files_in(home / AWKWARD) == set()


@posix_only
def test_the_launcher_quotes_its_python(pretend, home):
    (home / AWKWARD).symlink_to(sys.prefix)
    pretend("linux", str(home / AWKWARD / os.path.relpath(sys.executable, sys.prefix)))
    install("firefox")
    launcher = home / ".mozilla/native-messaging-hosts/trees_service.sh"
    assert describe_through(launcher, home)["protocol"] == 1


@posix_only
def test_a_folder_that_cannot_be_made_is_named_without_a_traceback(home):
    (home / "file").touch()
    where = ["--browser", "chrome", "--user-data-dir", home / "file"]
    result = run(b"", "install-host", *where, "--extension-id", CHROME_ID)
    assert result.returncode == 2
    assert result.stderr.decode().splitlines() == [
        f"trees-service: {home / 'file' / 'NativeMessagingHosts'}: Not a directory"
    ]
