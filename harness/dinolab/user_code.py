"""Loads a function, class or object from a user's own file, named as `FILE.py:NAME`.

Loading runs the file. So pass only what the user named in this call, never a name that a stored file holds.
"""

import hashlib
import importlib.util
import re
import sys
import threading
from pathlib import Path
from types import ModuleType
from typing import Any

from dinolab.errors import BadInput, suggest

_REFERENCE = re.compile(r"(.+\.py):([^:/\\]*)", re.IGNORECASE)
_loading = threading.RLock()
# For each file, the source that ran and its module.
_loaded: dict[Path, tuple[bytes, ModuleType]] = {}


class UserCodeError(Exception):
    """The user's file raised as it loaded. That exception, with its traceback, is the cause of this one."""


def is_reference(text: str) -> bool:
    """Also true of a bare `FILE.py`, so that `load` can say what is missing."""
    return text.lower().endswith(".py") or bool(_REFERENCE.fullmatch(text))


def split(text: str) -> tuple[Path, str]:
    """The file and the name, which is empty if there is none. A drive letter's colon stays with the file."""
    match = _REFERENCE.fullmatch(text)
    file, name = match.groups() if match else (text, "")
    return Path(file).expanduser(), name


def load(text: str) -> Any:
    """What the file calls NAME. The file runs once, and again only after an edit."""
    path, name = split(text)
    if not name:
        raise BadInput(f"Say what to use from {path}, as in {path}:NAME.")
    found: Any = _module(path)
    for part in name.split("."):
        if not hasattr(found, part):
            public = [each for each in dir(found) if not each.startswith("_")]
            hint = suggest(part, public) if public else ""
            raise BadInput(f"{path} has no {name!r}. {hint} Code under `if __name__ == '__main__'` is not run.")
        found = getattr(found, part)
    return found


def _module(given: Path) -> ModuleType:
    path = given.resolve()
    try:
        source = path.read_bytes()
    except OSError as error:
        raise BadInput(f"Cannot read {given}: {error.strerror}.") from None
    with _loading:
        if path not in _loaded or _loaded[path][0] != source:
            _loaded[path] = source, _run(path, source)
        return _loaded[path][1]


def _run(path: Path, source: bytes) -> ModuleType:
    # Under its own name, a file called neat.py or random.py would take that module's place.
    name = f"_dinolab_user_{hashlib.sha256(bytes(path)).hexdigest()[:12]}"
    spec = importlib.util.spec_from_file_location(name, path.with_suffix(".py"))
    assert spec
    # Dataclasses and pickle look a class's module up by name.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    # Last, so that the files beside it can be imported at any time and hide nothing that is installed.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    importlib.invalidate_caches()
    try:
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise UserCodeError(f"{path} raised {type(error).__name__} as it loaded.") from error
    return module
