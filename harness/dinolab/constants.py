"""What Python and the page must agree on. Both read it from js_patches/boot/constants.json."""

import json
from itertools import product

from dinolab import assets

_SHARED = json.loads((assets.PATCHES / "boot" / "constants.json").read_bytes())

IDLE, JUMP, DUCK, RESTART, WAIT = (int(_SHARED["codes"][name]) for name in ("idle", "jump", "duck", "restart", "wait"))
ACTION_NAMES = {IDLE: "idle", JUMP: "jump", DUCK: "duck"}
RUNNING, CRASHED, CAPPED = (int(_SHARED["states"][name]) for name in ("running", "crashed", "capped"))
# How an episode ended. `obstacle` is 0 at the cap, and otherwise indexes OBSTACLES.
OUTCOME_FIELDS: list[str] = _SHARED["outcome"]
OBSTACLES: list[str] = ["nothing", *_SHARED["obstacles"].values()]
FULL_PICTURE: tuple[int, int] = _SHARED["picture"]["width"], _SHARED["picture"]["height"]
INPUT_NAMES: dict[str, list[str]] = _SHARED["inputs"]
_CELLS = range(_SHARED["silhouette"]["rows"]), range(_SHARED["silhouette"]["columns"])
INPUT_NAMES["silhouette"] = [f"{name} {y},{x}" for name, y, x in product(["now", "afterimage"], *_CELLS)]
DISPLAY_RATES: list[int] = _SHARED["display_rates"]
LARGEST_INPUT: float = _SHARED["largest_input"]
PALETTE: list[str] = _SHARED["palette"]

# The attribute of an observation space that says, as plain data, what its environment plays and shows.
LEARNT_ON = "dinolab_game"
