"""Reads a neat-python user's own configuration file as the keys of our [neat] section."""

import configparser
import difflib
import logging
import math
from pathlib import Path

from dinolab import files
from dinolab.agents.neat.settings import FUNCTIONS, GenomeSettings, NeatSettings, words
from dinolab.errors import BadInput, suggest
from dinolab.settings import Experiment, Table, checked

_SECTIONS = {
    "NEAT": ("pop_size",),
    "DefaultGenome": (*GenomeSettings.model_fields.keys() - {"pop_size"}, "num_inputs", "num_outputs"),
    "DefaultSpeciesSet": ("compatibility_threshold",),
    "DefaultStagnation": ("species_fitness_func", "max_stagnation", "species_elitism"),
    "DefaultReproduction": ("elitism", "survival_threshold", "min_species_size"),
}
# The gate decides when to stop, `--seed` seeds, and an extinct population always starts again.
_OURS_TO_DECIDE = ("fitness_criterion", "fitness_threshold", "no_fitness_termination", "reset_on_extinction", "seed")
# neat-python's, where they are not ours.
_DEFAULTS = {
    "species_fitness_func": "mean",
    "max_stagnation": 15,
    "species_elitism": 0,
    "elitism": 0,
    "survival_threshold": 0.2,
}
# Time constants that are all alike and never change, as `Config.save()` writes them for any network.
_NO_TIME_CONSTANTS = {"init_mean": 1, "init_stdev": 0, "mutate_rate": 0, "replace_rate": 0}
_LEAST_THRESHOLD = 0.001
_KINDS = "dinolab trains feed-forward and recurrent networks only."
_log = logging.getLogger("dinolab")


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _parse(path: Path) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(inline_comment_prefixes=("#", ";"))
    try:
        parser.read_string(files.read_text(path, "neat-python configuration", files.MEGABYTE), str(path))
        return {name: dict(parser[name]) if name in _SECTIONS else {} for name in parser.sections()}
    except configparser.Error as error:
        raise BadInput(f"{path} is not a neat-python configuration: {' '.join(str(error).split())[:200]}") from None


def _is_required(key: str) -> bool:
    """Whether neat-python refuses a [DefaultGenome] that lacks this key."""
    return any(each.name == key and each.default is None for each in GenomeSettings().genome_config(1)._params)


class IniFile:
    """A file's `keys`, what neat-python assumes for those left out (`defaults`), and what to tell its author."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._unused: list[str] = []
        self._changed: list[str] = []
        self.keys = self._gather(_parse(path))
        # neat-python 2 demands `no_fitness_termination`, so a file without it was written for an earlier release.
        self.defaults: Table = _DEFAULTS | {
            "balance_speed": False,
            "min_species_size": 1 if "no_fitness_termination" in self.keys else 2,
        }
        self._shape = {key: self.keys.pop(key) for key in ("num_inputs", "num_outputs") if key in self.keys}
        self._drop([key for key in _OURS_TO_DECIDE if key in self.keys])
        self._drop_time_constants()
        self._settle_functions()
        self._bring_into_range()

    def _drop(self, keys: list[str]) -> None:
        self._unused += keys
        self.keys = {key: value for key, value in self.keys.items() if key not in keys}

    def _change(self, key: str, value: object) -> None:
        self._changed.append(f"{key} is {value}, not {self.keys[key]}")
        self.keys[key] = value

    def _gather(self, sections: dict[str, dict[str, str]]) -> Table:
        if not sections:
            raise BadInput(f"{self.path} has no sections, so it is not a neat-python configuration.")
        missing = _SECTIONS.keys() - sections.keys()
        for name in (name for name in sections if name not in _SECTIONS):
            if missing and name.endswith("Genome"):
                raise BadInput(f"{self.path}: [{name}] is not neat-python's [DefaultGenome]. {_KINDS}")
            if missing:
                raise BadInput(f"{self.path}: unknown section [{name}]. {suggest(name, _SECTIONS)}")
            self._unused.append(f"[{name}]")
        known = [*NeatSettings.model_fields, *_SECTIONS["DefaultGenome"], *_OURS_TO_DECIDE]
        entries = [(name, key, value) for name, section in sections.items() for key, value in section.items()]
        present = {key for _, key, _ in entries}
        keys: Table = {}
        # A key that stands in several sections counts where neat-python reads it.
        for name, key, value in sorted(entries, key=lambda entry: entry[1] not in _SECTIONS[entry[0]]):
            if key in known or key.startswith("time_constant_"):
                if keys.setdefault(key, value) != value:
                    self._unused.append(f"{key} under [{name}]")
                continue
            meant = [each for each in difflib.get_close_matches(key, known, n=1, cutoff=0.8) if each not in present]
            if meant and (name != "DefaultGenome" or _is_required(meant[0])):
                raise BadInput(f"{self.path}: unknown key {key!r}. {suggest(key, meant)}")
            self._unused.append(f"{key} (did you mean {meant[0]}?)" if meant else key)
        return keys

    def _drop_time_constants(self) -> None:
        given = {key.removeprefix("time_constant_"): value for key, value in self.keys.items()}
        evolving = [key for key, plain in _NO_TIME_CONSTANTS.items() if _number(given.get(key, plain)) != plain]
        if evolving and self.keys.get("feed_forward", "").lower() == "false":
            raise BadInput(f"{self.path} is for a CTRNN, as it sets time_constant_{evolving[0]}. {_KINDS}")
        self._drop([key for key in self.keys if key.startswith("time_constant_")])

    def _settle_functions(self) -> None:
        for gene, known in FUNCTIONS.items():
            default, options = self.keys.get(f"{gene}_default"), words(self.keys.pop(f"{gene}_options", ""))
            fixed = default in known and not _number(self.keys.get(f"{gene}_mutate_rate", "0"))
            if fixed and not set(options) <= set(known):
                self._unused.append(f"{gene}_options")
            elif options:
                self.keys[f"{gene}_options"] = options
                self.defaults[f"{gene}_default"] = "random"
            if default in known:
                self.defaults[f"{gene}_options"] = [default]

    def _bring_into_range(self) -> None:
        """neat-python takes any number: a rate of 2 is a rate of 1, and a bound may be infinite."""
        for key in [key for key in self.keys if key not in ("pop_size", "num_hidden")]:
            rules = NeatSettings.model_fields[key].metadata
            least = next((rule.ge for rule in rules if hasattr(rule, "ge")), None)
            least = _LEAST_THRESHOLD if key == "compatibility_threshold" else least
            if least is not None:
                most = next((rule.le for rule in rules if hasattr(rule, "le")), 1_000_000)
                if (value := _number(self.keys[key])) < 0 and key.endswith(("_stdev", "_power")):
                    self._change(key, min(-value, most))
                elif value < least or value > most:
                    self._change(key, least if value < least else most)
        for gene in ("weight", "bias", "response"):
            lowest, highest = (self.keys.get(f"{gene}_{end}_value", math.nan) for end in ("min", "max"))
            if _number(lowest) > _number(highest):
                self._change(f"{gene}_max_value", lowest)

    def fit(self, section: type[GenomeSettings], above: Table) -> None:
        """Suit the keys to a learner's section, and to the keys that are laid over them."""
        self._drop([key for key in self.keys if key not in section.model_fields])
        size = _number(str(above.get("pop_size", self.keys.get("pop_size", section().pop_size))))
        # A population that is all elite would never have a child.
        if "elitism" not in above and _number(self.keys.get("elitism", 0)) >= size >= 1:
            self._change("elitism", int(size // 2))
        if "min_species_size" not in above and _number(self.keys.get("min_species_size", 0)) > size >= 1:
            self._change("min_species_size", int(size))
        self.defaults["min_species_size"] = 1 if size < 2 else self.defaults["min_species_size"]
        self.defaults = {key: value for key, value in self.defaults.items() if key in section.model_fields}
        # Checked here, so that a refusal names this file.
        checked(
            GenomeSettings,
            {key: self.keys[key] for key in self.keys.keys() & GenomeSettings.model_fields},
            str(self.path),
        )

    def announce(self, experiment: Experiment) -> None:
        """Say how the run differs from what the file asks for."""
        settings, unused = experiment.value("neat"), experiment.unused()
        needed = {"num_inputs": experiment.game.inputs, "num_outputs": 2}
        for key, given in self._shape.items():
            if _number(given) != needed[key]:
                _log.warning("%s: the game decides %s, so it is %d, not %s.", self.path, key, needed[key], given)
        for change in self._changed:
            _log.warning("%s: %s, which is out of range.", self.path, change)
        if names := self._unused + [key for key in self.keys if f"neat.{key}" in unused and getattr(settings, key)]:
            _log.warning("Not used from %s: %s.", self.path, ", ".join(names))
        if isinstance(settings, NeatSettings) and settings.selection == "species":
            added = [f"a limit of about {settings.most_species} species (neat.most_species)"]
            if settings.restart_after:
                added.append(f"a fresh start after {settings.restart_after} generations (neat.restart_after)")
            _log.warning("To %s dinolab adds %s.", self.path, ", and ".join(added))
