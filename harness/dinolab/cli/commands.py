"""One function for each command. Each imports only the workflow that it needs."""

import sys
from argparse import Namespace
from typing import TYPE_CHECKING, Any, TypeVar

from dinolab.cli import output
from dinolab.cli.output import Output
from dinolab.errors import BadInput
from dinolab.system import shell

if TYPE_CHECKING:
    from pydantic import BaseModel

    from dinolab.browser.chrome.options import BrowserOptions
    from dinolab.workflows.train import Session

ModelT = TypeVar("ModelT", bound="BaseModel")


def _given(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def _options(model: type[ModelT], arguments: Namespace) -> ModelT:
    """Settings from the options of the same names."""
    from dinolab.settings import checked

    return checked(model, _given(arguments, *model.model_fields), "options")


def _browsers(arguments: Namespace) -> "BrowserOptions":
    from dinolab.browser.chrome.options import BrowserOptions

    return _options(BrowserOptions, arguments)


def _hosting_words(arguments: Namespace) -> list[str]:
    """The options that host a resumed run as this one is hosted. Empty if it is not."""
    given = {name: value for name, value in _given(arguments, "listen", "public_url", "wait").items() if value}
    words = [word for name, value in given.items() for word in (f"--{name.replace('_', '-')}", str(value))]
    return ["--host", *words] if words or getattr(arguments, "host", False) else []


def _session(arguments: Namespace, out: Output) -> "Session":
    from dinolab.training.host import Hosting
    from dinolab.workflows.train import Session

    hosts = _hosting_words(arguments)
    return Session(
        _browsers(arguments),
        progress=out.stream,
        windows=arguments.windows or int(arguments.watch or arguments.free),
        run_free=arguments.free,
        linger=sys.stdout.isatty(),
        tensorboard=arguments.tensorboard,
        program=shell.program_name(),
        resume_options=hosts,
        hosting=Hosting.parse(arguments.listen, arguments.public_url, arguments.wait) if hosts else None,
        on_finish=lambda summary: out.result(summary, output.summary),
    )


def _train(arguments: Namespace, out: Output) -> None:
    from dinolab.training import experiments
    from dinolab.workflows import train

    changes = experiments.parse_changes(arguments.set) | _given(arguments, "seed", "driver")
    train.train(experiments.load(arguments.name, changes), _session(arguments, out), arguments.out)


def _resume(arguments: Namespace, out: Output) -> None:
    from dinolab.training import experiments
    from dinolab.workflows import train

    train.resume(arguments.run, experiments.parse_changes(arguments.set), _session(arguments, out), arguments.learner)


def _eval(arguments: Namespace, out: Output) -> None:
    from dinolab import policy
    from dinolab.workflows.evaluate import Evaluation, evaluate

    result = evaluate(policy.find(arguments.policy), _options(Evaluation, arguments), _browsers(arguments))
    out.result(result, output.evaluation)


def _replay(arguments: Namespace, out: Output) -> None:
    from dinolab.workflows import replay

    settings = _options(replay.Replay, arguments)
    racers = replay.find_racers(arguments.policies, arguments.generation, settings.timing)
    if arguments.gif:
        return out.result(replay.write_gif(racers, settings, _browsers(arguments), arguments.gif), output.race)
    if _given(arguments, "start", "seconds"):
        raise BadInput("--start and --seconds go with --gif. In the window, use the scrubber.")
    result = replay.replay(
        racers,
        settings,
        _browsers(arguments),
        lambda result: print(output.race(result), file=out.stream, flush=True),
        linger=sys.stdout.isatty(),
    )
    out.result(result, lambda _: "Done.")


def _play(arguments: Namespace, out: Output) -> None:
    from dinolab import policy
    from dinolab.workflows.play import play

    def announce(result: output.Result) -> None:
        out.result(result, output.play)

    play(policy.find(arguments.policy), _browsers(arguments), arguments.seconds, arguments.headless, announce)


def _record(arguments: Namespace, out: Output) -> None:
    from dinolab import policy
    from dinolab.agents.imitation import Settings
    from dinolab.training import experiments
    from dinolab.workflows import record

    changes = experiments.parse_changes(arguments.set) | _given(arguments, "seed")
    changes = experiments.merged(changes, {"imitation": _given(arguments, "minutes")})
    record.require_effect(changes, teacher=bool(arguments.teacher))
    # With a teacher named, the preset does not look for files to learn from.
    own = experiments.load("imitation", experiments.merged({"imitation": {"teacher": "neat"}}, changes))
    assert isinstance(own, Settings)
    if arguments.teacher:
        teacher = policy.find(arguments.teacher)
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
    from dinolab.settings import Trial
    from dinolab.training import experiments
    from dinolab.workflows import compare

    def describe(result: output.Result) -> str:
        tables = [
            f"\n{game}\n{output.columns([compare.HEADINGS, *map(compare.cells, rows)])}"
            for game, rows in compare.tables(result["rows"]).items()
        ]
        return "\n".join([*tables, f"Wrote {result['report']}"])

    changes, trial = experiments.parse_changes(arguments.set), _options(Trial, arguments)
    out.result(
        compare.compare(arguments.names, arguments.seeds, trial, changes, arguments.out, _browsers(arguments)), describe
    )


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
