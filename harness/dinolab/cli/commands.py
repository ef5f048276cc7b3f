"""One function for each command. Each imports only the workflow that it needs."""

import logging
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import dinolab
from dinolab.cli import output
from dinolab.cli.output import Output
from dinolab.errors import BadInput, DinolabError, counted
from dinolab.system import shell

if TYPE_CHECKING:
    from dinolab.api.console import Console
    from dinolab.browser.chrome.options import BrowserOptions

_BROWSER_OPTIONS = ("workers", "remote", "chrome", "chromedriver")


def _given(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def _browsers(arguments: Namespace) -> "BrowserOptions":
    from dinolab.browser.chrome.options import BrowserOptions
    from dinolab.settings import checked

    return checked(BrowserOptions, _given(arguments, *_BROWSER_OPTIONS), "options")


def _keywords(arguments: Namespace) -> dict[str, Any]:
    """What the API's functions for players share: the browsers, and the keys of `--set game.KEY=VALUE`."""
    keywords = _given(arguments, *_BROWSER_OPTIONS, "timing")
    if arguments.set:
        from dinolab.training.experiments import parse_changes

        changes = parse_changes(arguments.set)
        game = changes.pop("game", {})
        if changes or not isinstance(game, dict):
            raise BadInput(f"{arguments.command} can set only the keys of the game, as in --set game.top_speed=20.")
        if "timing" in keywords and game.get("timing", keywords["timing"]) != keywords["timing"]:
            raise BadInput("--timing and --set game.timing differ. Give one.")
        keywords |= game
    return keywords


def _console(out: Output, announce: Callable[[output.Result], None]) -> "Console":
    from dinolab.api.console import Console

    return Console(out.stream, sys.stdout.isatty(), shell.program_name(), announce)


def _run_options(arguments: Namespace, out: Output) -> dict[str, Any]:
    names = ("watch", "windows", "free", "tensorboard", "host", "listen", "public_url", "wait")
    console = _console(out, lambda summary: out.result(summary, output.summary))
    return _given(arguments, *_BROWSER_OPTIONS, *names) | {"progress": console}


def _train(arguments: Namespace, out: Output) -> None:
    from dinolab.training.experiments import parse_changes

    settings = parse_changes(arguments.set) | _given(arguments, "driver")
    dinolab.train(
        arguments.name, arguments.seed, arguments.out, settings, arguments.start_from, **_run_options(arguments, out)
    )


def _resume(arguments: Namespace, out: Output) -> None:
    from dinolab.training.experiments import parse_changes

    dinolab.resume(
        arguments.run, parse_changes(arguments.set), learner=arguments.learner, **_run_options(arguments, out)
    )


def _eval(arguments: Namespace, out: Output) -> None:
    trial = _given(arguments, "courses", "first_course", "cap", "driver")
    results = dinolab.evaluate_all(arguments.policies, **trial, **_keywords(arguments))
    options = [word for each in arguments.set for word in ("--set", each)]
    options += ["--timing", arguments.timing] if arguments.timing else []
    out.result(
        results[0] if len(results) == 1 else {"results": results}, lambda _: output.evaluations(results, options)
    )


def _replay(arguments: Namespace, out: Output) -> None:
    console = _console(out, lambda result: print(output.race(result), file=out.stream, flush=True))
    own = _given(arguments, "course", "gif", "cap", "speed", "start", "seconds")
    race = dinolab.replay(
        *arguments.policies, generations=arguments.generation, console=console, **own, **_keywords(arguments)
    )
    out.result(race, output.race if arguments.gif else lambda _: "Done.")


def _explain(arguments: Namespace, out: Output) -> None:
    own = _given(arguments, "course", "gif", "cap")
    out.result(dinolab.explain(arguments.policy, **own, **_keywords(arguments)), output.explanation)


def _play(arguments: Namespace, out: Output) -> None:
    console = _console(out, lambda result: out.result(result, output.play))
    console.announce(
        dinolab.play(arguments.policy, arguments.seconds, arguments.headless, console=console, **_keywords(arguments))
    )


def _record(arguments: Namespace, out: Output) -> None:
    from dinolab.agents.imitation import Settings
    from dinolab.players import find_player
    from dinolab.training import experiments
    from dinolab.workflows import record

    changes = experiments.parse_changes(arguments.set) | _given(arguments, "seed")
    changes = experiments.merged(changes, {"imitation": _given(arguments, "minutes")})
    record.require_effect(changes, teacher=bool(arguments.teacher))
    # With a teacher named, the preset does not look for files to learn from.
    own = experiments.load("imitation", experiments.merged({"imitation": {"teacher": "neat"}}, changes))
    assert isinstance(own, Settings)
    if arguments.teacher:
        teacher = find_player(arguments.teacher, {})
        result = record.record_teacher(arguments.file, teacher, own.imitation, own.seed, _browsers(arguments))
    else:
        result = record.record_person(arguments.file, own.game, own.imitation, _browsers(arguments))
    out.result(result, output.recording)


def _report(arguments: Namespace, out: Output) -> None:
    from dinolab import files
    from dinolab.runs.directory import RUNS, RunDirectory
    from dinolab.runs.report import write_report

    runs = [RunDirectory.existing(path) for path in arguments.runs]
    path = arguments.out or (runs[0].report if len(runs) == 1 else RUNS / "report.html")
    if path.suffix.lower() not in (".html", ".htm"):
        raise BadInput(f"--out {path} should end in .html.")
    files.require_replaceable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_report(runs, path)
    out.result({"report": str(path)}, "Wrote {report}".format_map)


def _compare(arguments: Namespace, out: Output) -> None:
    from dinolab.training.experiments import parse_changes, parse_sweeps

    own = _given(arguments, *_BROWSER_OPTIONS, "seeds", "first_seed", "courses", "cap", "timing", "out")
    result = dinolab.compare(
        arguments.names, sweep=parse_sweeps(arguments.sweep), settings=parse_changes(arguments.set), **own
    )
    out.result(result, output.comparison)
    if result.failed:
        raise DinolabError(f"{counted(len(result.failed), 'row')} failed, and can be tried again by the same command.")


def _list(arguments: Namespace, out: Output) -> None:
    from dinolab.training import experiments
    from dinolab.workflows import catalogue

    if not arguments.name:
        return out.result(catalogue.catalogue(), output.catalogue)
    experiment = experiments.load(arguments.name)
    values = {key: value for key, value, _ in catalogue.settings_of(experiment)}
    out.result(values, lambda _: catalogue.as_toml(experiment))


def _doctor(arguments: Namespace, out: Output) -> None:
    from dinolab.workflows.doctor import examine

    findings = {}
    for subject, finding in examine(_browsers(arguments)):
        findings[subject] = finding
        print(f"{subject:<8} {finding}", file=out.stream, flush=True)
    out.result(findings, lambda _: "All is well.")


def _bench(arguments: Namespace, out: Output) -> None:
    from dinolab.workflows.bench import BASELINE_OF, bench

    def describe(rates: output.Result) -> str:
        ratios = {name: f"{rates[name] / rates[base]:,.2f} x {base}" for name, base in BASELINE_OF.items()}
        return output.columns([[name, f"{rate:>12,}", ratios.get(name, "")] for name, rate in rates.items()])

    print("Measuring frames a second. Leave the machine alone meanwhile.", file=out.stream, flush=True)
    out.setLevel(logging.WARNING)
    out.result(bench(_browsers(arguments), quick=arguments.quick), describe)


def _setup(arguments: Namespace, out: Output) -> None:
    from dinolab.workflows.setup import set_up

    # This runs before other make targets, whose standard output may be JSON.
    out.as_json = True
    set_up(for_tests=arguments.for_tests)
    if arguments.json:
        print("{}")


_COMMANDS = {
    "train": _train,
    "host": _train,
    "resume": _resume,
    "eval": _eval,
    "replay": _replay,
    "explain": _explain,
    "play": _play,
    "record": _record,
    "report": _report,
    "compare": _compare,
    "list": _list,
    "doctor": _doctor,
    "bench": _bench,
    "setup": _setup,
}


def run(arguments: Namespace) -> None:
    _COMMANDS[arguments.command](arguments, Output(arguments.json))
