"""Imports go one way: from a layer to those listed after it."""

import ast
import posixpath
import re
from importlib.util import resolve_name

import pytest

from support import ROOT

PYTHON_LAYERS = [
    "__main__",
    "cli",
    "__init__",
    "api sb3",
    "workflows envs",
    "training",
    "agents runs browser.display",
    "browser.drivers",
    "browser.workers",
    "browser.transport",
    "browser.chrome",
    "rewards",
    "arena",
    "players",
    "policy demonstrations user_agents",
    "nn",
    "settings files courses user_code",
    "constants",
    "assets",
    "system",
    "errors",
]
SCRIPT_LAYERS = [
    "game/viewer game/volunteer",
    "game/shared",
    *(f"js_patches/{name}" for name in ("requests", "checks", "drawing", "sim", "player", "networks", "boot")),
]


def python_imports():
    """Each as the importer and what it imports, by dotted name."""
    for path in (ROOT / "harness").rglob("*.py"):
        *package, stem = path.relative_to(ROOT / "harness").with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = ""
                if isinstance(node, ast.ImportFrom):
                    prefix = resolve_name("." * node.level + (node.module or ""), ".".join(package)) + "."
                yield from ((".".join([*package, stem]), prefix + alias.name) for alias in node.names)


def script_imports():
    for path in [*ROOT.glob("js_patches/**/*.js"), *ROOT.glob("game/**/*.js")]:
        name = path.relative_to(ROOT).as_posix()
        for target in re.findall(r'(?m)^(?:import|export)\s[^;"]*"(\.[^"]+)"', path.read_text(encoding="utf-8")):
            yield name, posixpath.normpath(posixpath.join(posixpath.dirname(name), target))


def upward(imports, layers):
    """The imports that stay in a layer or climb. A file that belongs to no layer is an error."""
    levels = {name: level for level, names in enumerate(layers) for name in names.split()}

    def part(name):
        (found,) = [each for each in levels if re.match(rf"{each}\b", name)]
        return found

    pairs = {(part(importer), part(imported)) for importer, imported in imports}
    assert len(pairs) > len(layers)
    return sorted((above, below) for above, below in pairs if above != below and levels[below] <= levels[above])


def test_python_imports_go_one_way():
    ours = [pair for pair in python_imports() if pair[1].startswith("dinolab.")]
    assert upward([[name.removeprefix("dinolab.") for name in pair] for pair in ours], PYTHON_LAYERS) == []


def test_script_imports_go_one_way():
    assert upward(script_imports(), SCRIPT_LAYERS) == []


def test_the_untouched_game_gets_nothing_that_patches():
    needed = {"js_patches/player/untouched.js"}
    while more := {imported for importer, imported in script_imports() if importer in needed} - needed:
        needed |= more
    assert {name for name in needed if "/boot/" in name} == {
        f"js_patches/boot/constants.{end}" for end in ("js", "json")
    }


@pytest.mark.parametrize(
    ("library", "home"), [("selenium", "dinolab.browser.chrome."), ("websockets", "dinolab.browser.transport.")]
)
def test_a_library_stays_in_its_folder(library, home):
    importers = {importer for importer, imported in python_imports() if imported.split(".")[0] == library}
    assert importers and [name for name in importers if not name.startswith(home)] == []
