"""Runs pytest under Wine, and gives it what only Linux has here: browsers, and a run to compare with."""

import json
import os
import socketserver
import subprocess
import sys
import tempfile
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from no_browser import MISSING
from test_against_linux import SETTINGS

from dinolab.browser.chrome.discovery import discover
from dinolab.browser.chrome.guard import Guard
from dinolab.browser.chrome.webdriver import GuardedService
from dinolab.system.chrome import FLAGS
from support import ROOT, train

HERE = Path(__file__).parent
PYTEST = ["-m", "pytest", "-p", "no:cacheprovider"]
# Failed assertions are shown whole, so that the plugin sees why they failed.
NO_BROWSER = ["-p", "no_browser", "-o", "verbosity_assertions=2"]
ABOUT_WINDOWS = ["tests/test_windows.py", ".ci/wine/test_against_linux.py"]


@contextmanager
def driver_port():
    with closing(Guard()) as guard:
        service = GuardedService(discover().driver.path, guard)
        service.start()
        yield service.port


class Lender(socketserver.StreamRequestHandler):
    """Lends a chromedriver for as long as the connection lasts, so that it dies with its stand-in."""

    def handle(self):
        with driver_port() as port, suppress(OSError):
            self.wfile.write(json.dumps({"port": port, "flags": FLAGS}).encode() + b"\n")
            self.rfile.read()


def wine(python, *arguments, **environment):
    folders = ";".join(f"Z:{folder}" for folder in (ROOT / "harness", ROOT / "tests", HERE))
    # Windows Python under Wine needs pipes for all three streams.
    with subprocess.Popen(
        ["wine", python, "-u", *arguments],
        env=os.environ | {"PYTHONPATH": folders} | environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        while text := process.stdout.read1():
            os.write(sys.stdout.fileno(), text)
    return process.returncode


def main(python, *arguments):
    # Its first import lists the fonts, which takes longer than a test waits.
    wine(python, "-c", "import matplotlib.font_manager")
    lender = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Lender)
    lender.daemon_threads = True
    threading.Thread(target=lender.serve_forever, daemon=True).start()
    os.environ["DRIVER_LENDER"] = str(lender.server_address[1])
    with tempfile.TemporaryDirectory() as folder, driver_port() as port:
        train("neat", Path(folder, "run"), *SETTINGS)
        os.environ |= {"LINUX_RUN": f"Z:{folder}/run", "LINUX_DRIVER": f"http://127.0.0.1:{port}"}
        status = wine(python, *PYTEST, *(arguments or ABOUT_WINDOWS), LINUX_FLAGS=" ".join(FLAGS))
    return status if arguments else wine(python, *PYTEST, *NO_BROWSER, DINOLAB_CHROME=MISSING) or status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
