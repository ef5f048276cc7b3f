"""Loading FILE.py:NAME."""

import pickle
import random
import sys
import traceback
from pathlib import Path

import pytest

from dinolab import user_code
from dinolab.errors import BadInput

AGENT = """
from __future__ import annotations
from dataclasses import dataclass
import random

@dataclass
class Rule:
    limit: float = random.Random(1).random()

    def __call__(self):
        from beside_the_rule import ACTION
        return ACTION

if __name__ == "__main__":
    raise SystemExit("ran as a script")
"""


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("a.py:act", ("a.py", "act")),
        (r"C:\my code\a2c.py:A2C", (r"C:\my code\a2c.py", "A2C")),
        (r"C:\a.py", (r"C:\a.py", "")),
        ("a.py:model.predict", ("a.py", "model.predict")),
        ("neat", None),
        (r"C:\runs\champion.json", None),
        ("a.py:old/champion.json", None),
    ],
)
def test_references_are_told_from_other_names(text, parts):
    assert user_code.is_reference(text) == bool(parts)
    assert not parts or user_code.split(text) == (Path(parts[0]), parts[1])


def test_a_file_loads_once_with_its_siblings_and_hides_no_module():
    Path("my code").mkdir()
    Path("my code/random.py").write_text(AGENT, encoding="utf-8-sig", newline="\r\n")
    Path("my code/beside_the_rule.py").write_text("ACTION = 2")
    rule = user_code.load("my code/random.py:Rule")
    assert rule()() == 2 and pickle.loads(pickle.dumps(rule())).limit == random.Random(1).random()
    assert user_code.load("./my code/random.py:Rule") is rule and sys.modules["random"] is random
    Path("my code/random.py").write_text("Rule = 7")
    assert user_code.load("my code/random.py:Rule") == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [("a.py:rule", "Did you mean 'Rule'"), ("a.py", "a.py:NAME"), ("b.py:Rule", "Cannot read b.py")],
)
def test_a_wrong_reference_is_explained(text, message):
    Path("a.py").write_text(AGENT)
    with pytest.raises(BadInput, match=message):
        user_code.load(text)


def test_the_users_traceback_is_kept():
    Path("a.py").write_text("x = 1\nweights = open('absent.npy')\n")
    with pytest.raises(user_code.UserCodeError) as caught:
        user_code.load("a.py:x")
    text = "".join(traceback.format_exception(caught.value))
    assert 'a.py", line 2' in text and "weights = open('absent.npy')" in text and "FileNotFoundError" in text
