"""Checkpoint files: one archive with a JSON document and numpy arrays, and no pickle."""

import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dinolab import files
from dinolab.errors import BadInput

VERSION = 2
_DOCUMENT = "checkpoint.json"


class Checkpoint(NamedTuple):
    run: dict[str, Any]
    # Only the learner's values may be arrays. It is empty before the first step.
    learner: dict[str, Any]

    def save(self, path: Path) -> None:
        arrays = {key: value for key, value in self.learner.items() if isinstance(value, np.ndarray)}
        plain = {key: value for key, value in self.learner.items() if key not in arrays}
        document = {"format": "dinolab-checkpoint", "version": VERSION, "run": self.run, "learner": plain}
        with files.replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(_DOCUMENT, json.dumps(document))
            for key, array in arrays.items():
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        try:
            with zipfile.ZipFile(path) as archive:
                document = json.loads(archive.read(_DOCUMENT))
                names = (name for name in archive.namelist() if name != _DOCUMENT)
                arrays = {name.removesuffix(".npy"): np.load(archive.open(name), allow_pickle=False) for name in names}
        except (zipfile.BadZipFile, KeyError, ValueError, EOFError) as error:
            raise BadInput(
                f"{path} is damaged or is not a checkpoint ({error}). Restore it, or give the run's config.toml to "
                "`dinolab train` to repeat the run in a new directory."
            ) from None
        files.check_format(document, path, "checkpoint", VERSION)
        # Version 1 counted the logs' bytes, where they are now cut by step.
        document["run"].pop("log_lengths", None)
        return cls(document["run"], document["learner"] | arrays)
