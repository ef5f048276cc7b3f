"""Commands that paste into the user's shell: a POSIX one, or on Windows both PowerShell and cmd."""

import io
import os
import re
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

_WINDOWS = sys.platform == "win32"
_PLAIN = re.compile(r"[\w./\\:=+-]+")
# Between double quotes, PowerShell or cmd still acts on these.
_UNQUOTABLE = re.compile('["$`\u201c-\u201e\r\n]|%.*%')


def can_quote(word: str) -> bool:
    """Whether every shell of this system reads `quote(word)` as that word."""
    return not (_WINDOWS and _UNQUOTABLE.search(word))


def quote(word: str | Path) -> str:
    word = str(word)
    if not _WINDOWS:
        return shlex.quote(word)
    if not can_quote(word):
        # No spelling suits both, and PowerShell is the default.
        return "'" + re.sub("(['\u2018-\u201b])", r"\1\1", word) + "'"
    return word if _PLAIN.fullmatch(word) else f'"{word}"'


def join(words: Iterable[str | Path]) -> str:
    return " ".join(map(quote, words))


def split(text: str) -> list[str]:
    """On Windows a backslash is part of a path, and escapes nothing."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if _WINDOWS:
        words.escape, words.quotes = "", '"'
    return list(words)


def with_remark(command: str, remark: str) -> list[str]:
    """Two columns that explain a command. cmd has no `#` comments, so on Windows the remark comes first."""
    return [f"{remark}:", command] if _WINDOWS else [command, f"# {remark}"]


def _program(path: Path) -> str:
    if (found := shutil.which(path.name)) and Path(found) == path:
        return path.name.removesuffix(".exe")
    text = os.path.relpath(path) if path.parent.parent.is_relative_to(Path.cwd()) else str(path)
    if not _WINDOWS or _PLAIN.fullmatch(text):
        return quote(text)
    # PowerShell takes a command that begins with a quote for a string.
    return f'{text[:3]}"{text[3:]}"' if Path(text).is_absolute() else f'.\\"{text}"'


def program_name() -> str:
    """This installation's command as the user can type it, whether or not it is on their PATH."""
    if script := shutil.which("dinolab", path=sysconfig.get_path("scripts")):
        return _program(Path(script).with_suffix(Path(script).suffix.lower()).absolute())
    return f"{_program(Path(sys.executable))} -m dinolab"


def tolerate_any_encoding() -> None:
    """Print an escape for a character that standard output's encoding lacks, as standard error does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
