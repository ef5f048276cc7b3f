"""Stands in for chromedriver.exe: it starts the stand-in browser, and has Linux's chromedriver do the real work."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/session":
            body = self.start_browser(json.loads(body))
        linux = HTTPConnection("127.0.0.1", LINUX["port"])
        linux.request(self.command, self.path, body)
        answer = linux.getresponse()
        body = answer.read()
        self.send_response(answer.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = relay

    def start_browser(self, request):
        options = request["capabilities"]["alwaysMatch"]["goog:chromeOptions"]
        options["args"] += LINUX["flags"]
        # Like Chrome, it holds a file open in the temporary folder.
        with Path(tempfile.mkdtemp(dir=os.environ["TMP"]), "profile").open("w") as profile:
            subprocess.Popen([options.pop("binary")], stdout=profile)
        return json.dumps(request).encode()

    def log_message(self, *_):
        pass


if "--version" in sys.argv:
    print("ChromeDriver 156.0.0.0")
else:
    lease = socket.create_connection(("127.0.0.1", int(os.environ["DRIVER_LENDER"])))
    LINUX = json.loads(lease.makefile().readline())
    (port,) = (int(word.removeprefix("--port=")) for word in sys.argv if word.startswith("--port="))
    ThreadingHTTPServer(("127.0.0.1", port), Relay).serve_forever()
