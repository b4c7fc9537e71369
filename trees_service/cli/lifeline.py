"""Ends the process when nobody is left to read its replies, even in the middle of long work."""

import os
import select
import signal
import stat
import sys
import threading
import time
from collections.abc import Callable

_CHECK_EVERY_S = 0.1


def exit_when_abandoned(status: Callable[[], int]) -> None:
    """Watch stdout's reader and the parent process from a thread."""
    if sys.platform == "win32":
        return  # no poll(); the next write fails instead
    # A pipe or a file may be wanted after the parent has gone, as in a background pipeline.
    kept = not stat.S_ISCHR(os.fstat(1).st_mode)
    parent = os.getppid()
    output = select.poll()
    # Ask only about writing. Asked for POLLHUP, macOS watches the reading side, and so reports a
    # socket whose peer has finished sending but still reads.
    output.register(1, select.POLLOUT)

    def events() -> int:
        return dict(output.poll(0)).get(1, 0)

    # macOS says POLLNVAL of /dev/null from the start, but of a terminal only once it has gone.
    harmless = select.POLLOUT | (events() & select.POLLNVAL)

    def watch() -> None:
        while kept or os.getppid() == parent:
            if events() & ~harmless:
                os._exit(status())
            time.sleep(_CHECK_EVERY_S)  # poll() would not wait, as stdout is usually writable
        os._exit(128 + signal.SIGHUP)

    threading.Thread(target=watch, daemon=True).start()
