"""Ends the process when nobody is left to read its replies, even in the middle of long work."""

import os
import select
import signal
import stat
import sys
import threading
from collections.abc import Callable

_CHECK_EVERY_MS = 250


def exit_when_abandoned(status: Callable[[], int]) -> None:
    """Watch stdout's reader and the parent process from a thread."""
    if sys.platform == "win32":
        return  # no poll(); the next write fails instead
    # A pipe or a file may be wanted after the parent has gone, as in a background pipeline.
    kept = not stat.S_ISCHR(os.fstat(1).st_mode)
    parent = os.getppid()
    output = select.poll()
    output.register(1, select.POLLERR | select.POLLHUP)

    def watch() -> None:
        while kept or os.getppid() == parent:
            for _, events in output.poll(_CHECK_EVERY_MS):
                if events & select.POLLNVAL:
                    return  # a device that cannot be polled
                os._exit(status())
        os._exit(128 + signal.SIGHUP)

    threading.Thread(target=watch, daemon=True).start()
