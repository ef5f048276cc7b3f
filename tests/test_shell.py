"""What dinolab prints can be shown, and pasted."""

import json
import subprocess
import sys
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from dinolab.system import shell
from support import dinolab


def test_the_printed_program_name_runs_dinolab():
    assert "neat" in json.loads(subprocess.check_output(f"{shell.program_name()} list --json", shell=True))["presets"]


def test_the_shell_reads_a_printed_command_as_it_was_meant():
    words = [r"runs\neat-seed1", r"C:\My runs\a&b (2)", "gate=[{courses=2,cap=300}]", "it's^100%", "a|b>c"]
    Path("echo.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    assert json.loads(subprocess.check_output(shell.join([sys.executable, "echo.py", *words]), shell=True)) == words


@given(st.lists(st.text("ab\\/: '\"#$é", min_size=1).filter(shell.can_quote)))
def test_quoted_flags_split_into_the_same_words(words):
    assert shell.split(shell.join(words)) == words


def test_output_survives_an_encoding_that_lacks_a_character():
    Path("mine.toml").write_text('base = "neat"\ndescription = "恐竜"', encoding="utf-8")
    assert r"\u6050\u7adc" in dinolab("list", "mine.toml", PYTHONIOENCODING="cp437").stdout
