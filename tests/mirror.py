"""A Chrome for Testing server on loopback, whose downloads run the browser and the driver that the tests use."""

import io
import json
import shlex
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PLATFORMS = ("linux64", "linux-arm64")


def runs(program):
    return f'#!/bin/sh\nexec {shlex.quote(program)} "$@"\n'


def archive(name, script):
    entry = zipfile.ZipInfo(f"{name}-linux64/{name}")
    entry.external_attr = 0o100755 << 16
    with zipfile.ZipFile(data := io.BytesIO(), "w") as file:
        file.writestr(entry, script)
    return data.getvalue()


class Mirror(ThreadingHTTPServer):
    def __init__(self, version, chrome, chromedriver):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.version = version
        self.scripts = {"chrome": chrome, "chromedriver": chromedriver}
        self.asked = []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def file(self, name):
        if name.endswith(".zip"):
            program = name.removesuffix(".zip").split("-")[0]
            return archive(program, self.scripts[program])
        downloads = {
            program: [{"platform": platform, "url": f"{self.url}{program}.zip"} for platform in PLATFORMS]
            for program in self.scripts
        }
        versions = [{"version": self.version, "revision": "1", "downloads": downloads}]
        return json.dumps({"timestamp": "", "versions": versions}).encode()

    def close(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(name := self.path.rpartition("/")[2])
        body = self.server.file(name)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
