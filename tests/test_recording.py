"""Recordings gain what was played, and nothing else."""

import json
import shutil
from pathlib import Path

import pytest

from dinolab import demonstrations, policy
from dinolab.agents.imitation.student import ImitationSettings
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.errors import BadInput
from dinolab.settings import GameSettings
from dinolab.workflows import record
from sharing import share_browsers
from support import FIXTURES, eventually, running, text_of

GAME, PATH = GameSettings(), Path("mine.jsonl")
RELEASED = FIXTURES / "demonstrations-v1.jsonl"


def episodes(path=PATH):
    return list(demonstrations.load(path, GAME))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("ending", ["", "\n", '\n{"course": 1, "pla'])
def test_adding_to_a_file_that_was_saved_again_loses_nothing(encoding, ending):
    PATH.write_text(RELEASED.read_text().rstrip() + ending, encoding=encoding, newline="\r\n")
    first, second = episodes(RELEASED)
    assert episodes() == [first, second]
    with demonstrations.recording(PATH, GAME) as recording:
        recording.add(first)
    assert episodes() == [first, second, first]


def test_a_file_without_episodes_gives_a_notice(caplog):
    PATH.write_text(RELEASED.read_text().splitlines()[0] + "\n")
    assert episodes() == [] and "holds no episodes" in caplog.text


def test_one_recording_writes_a_file_and_an_empty_one_leaves_none():
    with (
        demonstrations.recording(PATH, GAME),
        pytest.raises(BadInput, match="Another process"),
        demonstrations.recording(PATH.absolute(), GAME),
    ):
        pass
    assert not PATH.exists()


def test_recording_a_teacher_again_adds_new_episodes(pool, monkeypatch):
    share_browsers(monkeypatch, pool)
    for _ in range(2):
        record.record_teacher(PATH, policy.find("idle"), ImitationSettings(minutes=0.2), 1, BrowserOptions())
    played = [episode.course for episode in episodes()]
    assert len(set(played)) == len(played) >= 4


@pytest.mark.parametrize(
    ("changes", "teacher", "complaint"),
    [
        ({"imitation": {"minutes": 1}}, False, "--minutes goes with --teacher"),
        ({"seed": 2}, False, "--seed goes with --teacher"),
        ({"budget": {"steps": 2}}, False, "budget.steps has no effect"),
        ({"imitation": {"cells": 2}}, True, "imitation.cells has no effect"),
        ({"game": {"timing": "exact"}}, True, "its own game settings"),
    ],
)
def test_settings_that_a_recording_would_ignore_are_refused(changes, teacher, complaint):
    with pytest.raises(BadInput, match=complaint):
        record.require_effect(changes, teacher=teacher)


def test_a_second_page_records_only_once_the_first_has_gone(visit):
    def pieces():
        return [json.loads(line) for line in PATH.read_text().split("\n")[3:-1]]

    def press_space(page):
        page.driver.find_element("tag name", "body").send_keys(" ")

    shutil.copy(RELEASED, PATH)
    with running("record", PATH) as process:
        first = visit(process.address())
        eventually(lambda: "starts and jumps" in text_of(first, "notice"))
        second = visit(process.address())
        eventually(lambda: "another window" in text_of(second, "notice"))
        press_space(second)
        press_space(first)
        eventually(lambda: len(pieces()) > 20)
        assert [piece["start"] for piece in pieces()].count(0) == 1
        first.close()
        eventually(lambda: "starts and jumps" in text_of(second, "notice"))
        press_space(second)
        eventually(lambda: [piece["start"] for piece in pieces()].count(0) == 2)
        second.close()
        assert "Added 2 episodes" in process.finish()
    assert len(episodes()) == 4 and all(episode.end for episode in episodes())
