"""What is particular to Native Messaging."""

from tests.playground.driving import assert_shows_current_tree, host_command
from tests.support import run


def test_without_a_host_the_page_gives_a_command_that_works(visit, native_url, profile):
    host_command(profile, "uninstall-host")
    page = visit(native_url)
    assert "not found" in page.inner_text("#setup")
    assert page.locator(".node").count() == 0

    name, *arguments = page.inner_text("#setup-command").split()
    assert name == "trees-service"
    assert run(b"", *arguments, "--user-data-dir", profile).returncode == 0
    page.click("#retry")
    assert_shows_current_tree(page)
    assert page.is_hidden("#setup")


def test_a_host_installed_for_another_extension_is_refused(visit, native_url, profile):
    host_command(profile, "install-host", "--extension-id", "a" * 32)
    assert "forbidden" in visit(native_url).inner_text("#setup")


def test_a_host_that_crashes_is_not_said_to_be_missing(visit, native_url, profile):
    launcher = next(p for p in (profile / "NativeMessagingHosts").iterdir() if p.suffix != ".json")
    launcher.write_text("#!/bin/sh\nexit 1\n")
    banner = visit(native_url).inner_text("#setup")
    assert "has stopped" in banner and "install" not in banner.lower()
