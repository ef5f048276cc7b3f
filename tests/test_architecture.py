import ast

from support import ROOT

PACKAGE = ROOT / "harness" / "dinolab"
LAYERS = [
    {"__main__"},
    {"cli"},
    {"workflows", "envs"},
    {"training"},
    {"agents", "browser", "runs"},
    {"rewards"},
    {"arena"},
    {"policy", "demonstrations"},
    {"nn"},
    {"settings", "files", "courses", "user_code"},
    {"constants"},
    {"assets"},
    {"errors", "__init__"},
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}


def imports():
    for path in PACKAGE.rglob("*.py"):
        owner = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((owner, (prefix + alias.name).split(".")) for alias in node.names)


def test_imports_go_one_way():
    ours = {(owner, parts[1]) for owner, parts in imports() if parts[0] == "dinolab" and parts[1] != owner}
    assert [(owner, used) for owner, used in ours if LEVEL[used] <= LEVEL[owner]] == []


def test_only_the_browser_package_imports_selenium():
    assert {owner for owner, parts in imports() if parts[0] == "selenium"} == {"browser"}
