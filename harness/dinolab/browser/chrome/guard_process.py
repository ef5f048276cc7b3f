"""Cleans up after one browser as soon as the harness lets go of it, or dies.

Run as a script with the browser's temporary folder. It reads lines until its input closes:
`group PID` names processes to kill, and `session URL AUTHORIZATION` a remote session to end.
"""

import os
import signal
import sys
import time
from contextlib import suppress


def end_session(url: str, authorization: str = "") -> None:
    from urllib.request import Request, urlopen

    headers = {"Authorization": authorization} if authorization else {}
    os.environ["no_proxy"] = os.environ.get("no_proxy", "") + ",localhost,127.0.0.1"
    urlopen(Request(url, method="DELETE", headers=headers), timeout=10).close()


def remove(folder: str) -> None:
    import shutil

    # A killed process can finish one last write.
    for _ in range(50):
        shutil.rmtree(folder, ignore_errors=True)
        if not os.access(folder, os.F_OK):
            return
        time.sleep(0.02)


def main() -> None:
    for name in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(name, signal.SIG_IGN)
    for line in sys.stdin.read().splitlines():
        kind, *arguments = line.split(" ", 2)
        with suppress(OSError):
            if kind == "group":
                os.killpg(int(arguments[0]), signal.SIGKILL)
            else:
                end_session(*arguments)
    remove(sys.argv[1])


if __name__ == "__main__":
    main()
