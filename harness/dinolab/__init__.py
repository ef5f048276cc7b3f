"""Train agents on Chrome's real dino game. Importing this package registers `DinoLab-v0` with Gymnasium."""

from types import ModuleType

import wrapt


def _register(gymnasium: ModuleType) -> None:
    gymnasium.register(
        "DinoLab-v0",
        entry_point="dinolab.envs.single:DinoEnv",
        vector_entry_point="dinolab.envs.vector:DinoVectorEnv",
    )


# Waiting for Gymnasium to be imported keeps it, and numpy, out of the command line's start-up.
wrapt.register_post_import_hook(_register, "gymnasium")
