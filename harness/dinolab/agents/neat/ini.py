"""Reads a neat-python user's own configuration file as the keys of our [neat] section."""

import configparser
import logging
from pathlib import Path

from dinolab import files
from dinolab.agents.neat.settings import NeatSettings
from dinolab.errors import BadInput, suggest
from dinolab.settings import checked

_SECTIONS = ("NEAT", "DefaultGenome", "DefaultSpeciesSet", "DefaultStagnation", "DefaultReproduction")
# The gate decides when to stop, `--seed` seeds, and an extinct population always starts again.
_OURS_TO_DECIDE = ("fitness_criterion", "fitness_threshold", "no_fitness_termination", "reset_on_extinction", "seed")


def read_ini(path: Path, inputs: int) -> dict[str, str]:
    parser = configparser.ConfigParser(inline_comment_prefixes=("#", ";"), interpolation=None)
    try:
        parser.read_string(files.read_text(path, "neat-python configuration", files.MEGABYTE), str(path))
    except configparser.Error as error:
        raise BadInput(f"{path} is not a neat-python configuration: {' '.join(str(error).split())[:200]}") from None
    if not parser.sections():
        raise BadInput(f"{path} has no sections, so it is not a neat-python configuration.")
    for section in parser.sections():
        if section not in _SECTIONS:
            raise BadInput(f"{path}: unknown section [{section}]. {suggest(section, _SECTIONS)}")
    keys = {key: value for section in parser.sections() for key, value in parser[section].items()}
    needed = {"num_inputs": inputs, "num_outputs": 2}
    known = [*NeatSettings.model_fields, *_OURS_TO_DECIDE, *needed]
    for key in keys:
        if key not in known:
            raise BadInput(f"{path}: unknown key {key!r}. {suggest(key, known)}")
    for key, count in needed.items():
        if (given := keys.pop(key, str(count))) != str(count):
            raise BadInput(f"{path}: {key} is {given}, but this game needs {count}. Set {key} = {count}.")
    if unused := [key for key in _OURS_TO_DECIDE if keys.pop(key, None) is not None]:
        logging.getLogger("dinolab").warning("Not used from %s, as dinolab decides them: %s.", path, ", ".join(unused))
    checked(NeatSettings, keys, str(path))
    return keys
