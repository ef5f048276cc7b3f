"""Legal work is never taken for a frozen browser, and callers do not get in each other's way."""

import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest
from websockets.frames import Frame, Opcode

from dinolab.arena import View
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.transport import websocket
from dinolab.browser.transport.protocol import request
from dinolab.browser.workers.worker import PageError
from dinolab.nn.baselines import IDLE, RANDOM, SCRIPTED
from dinolab.nn.dense import Layers
from dinolab.policy import Policy
from dinolab.settings import GameSettings
from dinolab.training import experiments, learners
from support import eventually

NOBODY = np.zeros(2, bool), np.zeros(0, np.int64)


def test_a_page_that_computes_in_silence_is_waited_for(pool, monkeypatch):
    message = request("run_reference", game=GameSettings().model_dump(), course=0, network=IDLE, milliseconds=2500)
    (worker,) = pool.lease(1)
    with worker.lock, monkeypatch.context() as patch:
        patch.setattr(websocket, "SILENCE_SECONDS", 2)
        assert worker.ask(message)["updates"] > 0


def test_a_large_network_plays_and_teaches_in_slices(arena):
    layers = Layers.stacked([11, 990, 990, 2], np.float64)
    layers.vector[:] = 0.001
    layers.biases[-1][:] = -9
    large = {"kind": "dense", "activation": "relu", "head": "values", "history": 0, "scaling": None}
    large["layers"] = layers.to_data()
    (outcome,) = arena.play([IDLE], [0], 100)[0]
    assert arena.play([large], [0], 100)[0, 0] == outcome
    episode, quick = (arena.demonstrate(Policy(game=arena.game, network=each), 0, 100, 1e6) for each in (large, IDLE))
    assert episode == quick and episode.end == "crash"


@pytest.mark.parametrize(("size", "keys", "ticks"), [(100, {}, 500), (20_000, {}, 10), (20_000, {"ticks": 40}, 40)])
def test_a_step_of_continuous_neat_does_not_grow_with_the_population(size, keys, ticks):
    arena = Mock()
    games = arena.open_games.return_value
    games.run.return_value = games.view = View(None, dict.fromkeys(["state", "score", "frames"], np.zeros(size)))
    experiment = experiments.load("neat-continuous", {"neat": {"pop_size": size}, "continuous": keys})
    learner = learners.create(experiment, arena)
    games.run.reset_mock()
    learner.step()
    assert games.run.call_count == ticks


def test_a_script_error_is_reported_at_once_and_costs_no_browser(arena):
    workers = eventually(lambda: (ready := arena.pool.lease(2))[1:] and ready)
    with pytest.raises(PageError, match="TypeError"):
        arena.play([IDLE], [0], 100, game=arena.game.model_construct(observation="unheard of"))
    with pytest.raises(PageError, match="TypeError"):
        arena.open_games([1, 2], 100, ["no such fact"], self_playing=True)
    assert arena.play([IDLE], [0], 100)["score"] > 30 and arena.pool.lease(2) == workers


def test_two_sets_of_games_are_open_at_once(arena):
    first = arena.open_games([1, 2], 100, ["frames"])
    first.step(np.ones(2), *NOBODY)
    second = arena.open_games([3, 4, 5], 100, ["score"])
    assert len(second.view.observations) == 3
    view = first.step(np.ones(2), *NOBODY)
    assert (view.facts["frames"] >= 2).all() and (view.observations[:, 2] > 0).all()


@pytest.mark.parametrize("driver", ["page", "python"])
def test_threads_share_an_arena(pool, driver):
    def play(first):
        return BrowserArena(pool, GameSettings(), driver).play([SCRIPTED, RANDOM], range(first, first + 6), 200)

    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(play, range(8), timeout=60))
    assert np.array_equal(together, [play(first) for first in range(8)])


def test_pings_and_pongs_do_not_drop_a_connection():
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.create_connection(listener.getsockname()) as page:
        link = websocket.WebSocket(listener.accept()[0])

        def send(opcode, data):
            page.sendall(Frame(opcode, data).serialize(mask=True))

        send(Opcode.PING, b"there?"), send(Opcode.PONG, b"")
        assert not link.has_news(1)
        assert page.recv(100) == Frame(Opcode.PONG, b"there?").serialize(mask=False)
        threading.Timer(0.05, send, (Opcode.TEXT, b"still here")).start()
        assert link.receive() == "still here"
        link.close()
