"""The folders that ship beside the code."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries them inside the package; a checkout keeps them at its root.
ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

EXPERIMENTS = ROOT / "experiments"
PRETRAINED = EXPERIMENTS / "pretrained"
PAGES = ROOT / "game"
PATCHES = ROOT / "js_patches"


def named_files(folder: Path, suffix: str) -> dict[str, Path]:
    """The files under a folder by the name that users type, such as `classic/neat`."""
    return {path.relative_to(folder).with_suffix("").as_posix(): path for path in sorted(folder.rglob(f"*{suffix}"))}
