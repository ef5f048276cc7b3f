import http.client
import queue
import socket
from contextlib import ExitStack, closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import psutil
import pytest
from websockets.sync.client import connect

from dinolab.browser.transport import connection, server
from dinolab.browser.transport.connection import Disconnected
from dinolab.browser.transport.server import Server
from dinolab.errors import BadInput
from support import eventually


@pytest.fixture
def served():
    with closing(Server()) as served:
        served.pages[""] = "ours"
        served.arrivals = queue.SimpleQueue()
        served.sockets["socket"] = served.arrivals.put
        yield served


def get(served, path, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", served.port)) as client:
        client.request("GET", path, headers=headers)
        response = client.getresponse()
        return response.status, response.read().decode()


@pytest.fixture
def ends(served):
    """A page's end of a socket, and ours."""
    origin = f"http://127.0.0.1:{served.port}"
    with (
        connect(served.url.replace("http", "ws") + "socket", origin=origin, proxy=None, close_timeout=0.2) as page,
        closing(served.arrivals.get(timeout=5)) as ours,
    ):
        yield page, ours


def test_the_server_needs_its_secret_its_name_and_its_origin(served):
    def status(path, **headers):
        return get(served, path, **headers)[0]

    url = urlsplit(served.url)
    upgrade = {"Upgrade": "websocket", "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ=="}
    assert url.hostname == "127.0.0.1"
    assert get(served, url.path) == (200, "ours")
    assert status("/") == status("/socket") == status("/guess/") == 403
    assert status(url.path, Host="elsewhere.example") == 403
    assert status(url.path + "socket", Origin="http://elsewhere.example", **upgrade) == 403
    assert status(url.path + "socket", Origin="null", **upgrade) == 403
    assert status(url.path + "socket", **upgrade) == 404
    assert status(url.path + "../pyproject.toml") == status(url.path + "arena") == 404


def test_pings_and_pongs_are_not_messages(ends):
    page, ours = ends
    page.pong()
    assert page.ping().wait(5)
    assert not ours.has_news(0.05)
    page.send(["one ", "message"])
    assert ours.receive() == "one message"


def test_last_words_outlive_the_connection(ends):
    page, ours = ends
    for word in ("last", "words"):
        page.send(word)
    page.close()
    ours.send("too late")
    assert [ours.receive(), ours.receive()] == ["last", "words"]
    with pytest.raises(Disconnected, match="closed"):
        ours.receive()


def test_silence_is_a_disconnection(ends, monkeypatch):
    monkeypatch.setattr(connection, "SILENCE_SECONDS", 0.1)
    with pytest.raises(Disconnected, match="no answer"):
        ends[1].receive()


def test_connections_past_the_limit_are_hung_up_on(monkeypatch):
    def answers():
        try:
            return get(served, "/")[0] == 403
        except OSError:
            return False

    monkeypatch.setattr(server, "_MOST_CONNECTIONS", 3)
    with closing(Server()) as served:
        with ExitStack() as stack:
            for _ in range(3):
                stack.enter_context(socket.create_connection(("127.0.0.1", served.port)))
            assert not answers()
        eventually(answers)


def test_a_port_is_never_shared_and_is_free_once_closed(served):
    with pytest.raises(BadInput, match=r"Cannot listen on 127.0.0.1:\d+: [^(]+\.$"):
        Server(port=served.port)
    get(served, "/")
    served.close()
    Server(port=served.port).close()


def test_the_link_names_an_address_that_others_can_reach(monkeypatch):
    interfaces = {
        "lo": ["127.0.0.1", "10.255.255.254"],
        "down": ["10.0.0.1"],
        "unplugged": ["169.254.3.4"],
        "eth0": ["172.20.1.2"],
    }
    addresses = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address) for address in own]
        for name, own in interfaces.items()
    }
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {n: SimpleNamespace(isup=n != "down") for n in interfaces})
    assert server._network_address() == "172.20.1.2"
