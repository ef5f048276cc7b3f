"""Cleans up after one browser if the harness dies.

Run as a script with the browser's temporary folder. It reads lines until its input closes:
`group PID` names processes to kill, and `session URL AUTHORIZATION` a remote session to end.
"""

import os
import signal
import sys
import time
from contextlib import suppress

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def end_session(url: str, authorization: str = "") -> None:
    from http.client import HTTPException
    from urllib.parse import urlsplit
    from urllib.request import ProxyHandler, Request, build_opener

    headers = {"Authorization": authorization} if authorization else {}
    opener = build_opener(ProxyHandler({} if urlsplit(url).hostname in LOOPBACK else None))
    with suppress(OSError, HTTPException):
        opener.open(Request(url, method="DELETE", headers=headers), timeout=10).close()


def remove(folder: str) -> None:
    import shutil

    # A killed process can finish one last write, and on Windows holds its files until it is gone.
    for _ in range(250):
        shutil.rmtree(folder, ignore_errors=True)
        if not os.access(folder, os.F_OK):
            return
        time.sleep(0.02)


def main() -> None:
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], signal.SIG_IGN)
    for line in sys.stdin.buffer.read().decode().splitlines():
        kind, *arguments = line.split(" ", 2)
        if kind == "session":
            end_session(*arguments)
        elif sys.platform != "win32":
            with suppress(OSError):
                os.killpg(int(arguments[0]), signal.SIGKILL)
    remove(sys.argv[1])


if __name__ == "__main__":
    main()
