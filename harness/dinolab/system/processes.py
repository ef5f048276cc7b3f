"""Child processes that Ctrl-C does not reach, and that can be killed together with all that they start."""

import gc
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, cast

import psutil

if sys.platform == "win32":
    import win32api
    import win32con
    import win32job

    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
    # A hidden console of its own also lets a child outlive the closing of ours.
    _APART = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW

    def start_apart(command: Sequence[str], **keywords: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, creationflags=_APART, **keywords)

    class Family:
        """A job object, which Windows itself ends when this process dies."""

        group: int | None = None

        def __init__(self, command: Sequence[str], **keywords: Any) -> None:
            # Its stub says that it returns None.
            self._job = cast(Any, win32job).CreateJobObject(None, "")
            limits = win32job.QueryInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation)
            limits["BasicLimitInformation"]["LimitFlags"] |= win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            win32job.SetInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation, limits)
            # Suspended, it can start nothing before it is in the job.
            self.head = subprocess.Popen(command, creationflags=_APART | win32con.CREATE_SUSPENDED, **keywords)
            try:
                rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
                win32job.AssignProcessToJobObject(self._job, win32api.OpenProcess(rights, False, self.head.pid))
                psutil.Process(self.head.pid).resume()
            except BaseException:
                self.head.kill()
                raise

        def head_failed(self) -> bool:
            return self.head.poll() is not None

        def kill(self) -> None:
            win32job.TerminateJobObject(self._job, 1)
            self.head.wait()

    def is_root() -> bool:
        return False

    def after_fork_in_child(action: Callable[[], None]) -> None:
        """Windows does not fork."""

    def yield_processor() -> None:
        win32api.Sleep(0)

else:
    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)

    def start_apart(command: Sequence[str], **keywords: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, start_new_session=True, **keywords)

    class Family:
        """A process group. If this process dies, another must kill `group`."""

        def __init__(self, command: Sequence[str], **keywords: Any) -> None:
            self.head = start_apart(command, **keywords)
            self.group: int | None = self.head.pid

        def head_failed(self) -> bool:
            with suppress(psutil.Error):
                return psutil.Process(self.head.pid).status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
            return True

        def kill(self) -> None:
            with suppress(OSError):
                os.killpg(self.head.pid, signal.SIGKILL)
            self.head.wait()

    def is_root() -> bool:
        return os.geteuid() == 0

    def after_fork_in_child(action: Callable[[], None]) -> None:
        os.register_at_fork(after_in_child=action)

    yield_processor = os.sched_yield


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def claim_process() -> None:
    """For a process that runs only dinolab. The API leaves these settings to its caller."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    # A generation is many small objects that form no cycles. The default of 700 spends a tenth of a run on them.
    gc.set_threshold(100_000)
