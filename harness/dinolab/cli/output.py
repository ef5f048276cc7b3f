"""Results as people read them."""

import json
import logging
import sys
from collections.abc import Callable, Sequence
from typing import Any, TextIO

from dinolab.errors import counted
from dinolab.system import shell

Result = dict[str, Any]

_MOST_CAUSES = 5
_MOST_DECISIONS = 8


class Output(logging.Handler):
    """With `--json`, standard output is kept for the one object, and all else goes to standard error."""

    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json
        logger = logging.getLogger("dinolab")
        logger.handlers, logger.propagate = [self], False
        logger.setLevel(logging.INFO)

    @property
    def stream(self) -> TextIO:
        return sys.stderr if self.as_json else sys.stdout

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=self.stream if record.levelno < logging.WARNING else sys.stderr, flush=True)

    def result(self, result: Result, describe: Callable[[Result], str]) -> None:
        print(json.dumps(result) if self.as_json else describe(result), flush=True)


def columns(rows: Sequence[Sequence[str]], indent: str = "") -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _crashes(count: int) -> str:
    return counted(count, "crash", "crashes")


def play(result: Result) -> str:
    text = f"Best score {result['score']}, with {_crashes(result['crashes'])} in {result['seconds']} s"
    late = f" {result['late']:,} of {counted(result['decisions'], 'answer')} came late." if "late" in result else ""
    return f"{text} at {result['hertz']} Hz.{late}"


def recording(result: Result) -> str:
    return (
        f"Added {counted(result['episodes'], 'episode')} ({result['minutes']} game-minutes) "
        f"played by a {result['player']} to {result['file']}"
    )


def evaluation(test: Result) -> str:
    lines = [
        f"{counted(len(test['scores']), 'course')} from {test['first_course']}, {test['timing']} timing, "
        f"cap {test['cap']:,}: mean {test['mean']:,.0f}, median {test['median']:,.0f}, "
        f"{_crashes(test['crashes'])} ({counted(test['frames'], 'frame')} in {test['seconds']:.1f} s)"
    ]
    lines += [
        "  {crashes} on {obstacle} at speed {speed}, {hertz} Hz (such as course {course})".format_map(cause)
        for cause in test["causes"][:_MOST_CAUSES]
    ]
    if rest := test["causes"][_MOST_CAUSES:]:
        lines.append(f"  and {sum(cause['crashes'] for cause in rest):,} more, of {counted(len(rest), 'other kind')}")
    return "\n".join(lines)


def evaluations(tests: Sequence[Result], options: Sequence[str]) -> str:
    """`options` are those that set the game, which `explain` needs too."""
    lines = [f"{test['policy']}: " * (len(tests) > 1) + evaluation(test) for test in tests]
    if test := next((test for test in tests if test["causes"]), None):
        words = ["explain", test["policy"], "--course", str(test["causes"][0]["course"]), "--cap", str(test["cap"])]
        lines.append(f"To see why: {shell.program_name()} {shell.join([*words, *options])}")
    return "\n".join(lines)


def _way_out(result: Result) -> list[str]:
    if result["avoidable"] is None:
        return ["No way out was found, though the search could not rule one out."]
    if not result["avoidable"]:
        return ["Unavoidable: no keys get past this point. The search tried every distinct state of the dino."]
    until, early = result["last_chance_seconds"], result["seconds"] - result["last_chance_seconds"]
    return [
        f"Avoidable until {'' if result['last_chance_is_exact'] else 'at least '}{until:.2f} s, {early:.2f} s before "
        "the crash. In the game's own loop, these keys save it:",
        columns([[f"{key['seconds']:.2f} s", key["action"]] for key in result["way_out"]], "  ") or "  as they were",
    ]


def explanation(result: Result) -> str:
    where = f"On course {result['course']} ({result['hertz']:g} Hz), {result['policy']}"
    lines = [f"{where} does not crash: it reaches {result['score']:,} after {result['seconds']:,.1f} s."]
    if result["crashed"]:
        rows = [
            [
                f"{each['seconds']:.2f} s",
                each["action"],
                "nothing in sight" if each["gap"] is None else f"obstacle {each['gap']} px ahead",
                f"{each['height']} px up" if each["height"] else "on the ground",
            ]
            for each in result["decisions"][-_MOST_DECISIONS:]
        ]
        lines = [
            f"{where} hits a {result['obstacle']} after {result['seconds']:.2f} s, at score {result['score']:,} and "
            f"speed {result['speed']:g}.",
            *(["Its last changes of action:", columns(rows, "  ")] if rows else ["It had kept one action for 3 s."]),
            *_way_out(result),
        ]
    return "\n".join(lines + ([f"Wrote {result['gif']}"] if "gif" in result else []))


def summary(run: Result) -> str:
    from dinolab.training.captions import commands_after

    verdict = "Solved" if run["solved"] else "The budget ran out before the gate was passed,"
    work = f"{counted(run['steps'], 'step')}, {counted(run['frames'], 'frame')}"
    lines = [f"\n{verdict} in {work} and {run['seconds']:.1f} s."]
    lines.append(f"Test: {evaluation(run['test'])}")
    if volunteers := run.get("volunteers"):
        rows = [[each["name"], counted(each["frames"], "frame"), each["left"] or ""] for each in volunteers]
        lines += ["Volunteers:", columns(rows, "  ")]
    tries = [shell.with_remark(*each) for each in commands_after(run, shell.program_name())]
    return "\n".join(
        [*lines, f"Champion: {run['champion']}", f"Report: {run['report']}", "Try next:", columns(tries, "  ")]
    )


def race(result: Result) -> str:
    runners = zip(result["policies"], result["scores"], result["crashed"], strict=True)
    rows = [[name, f"score {score}", "crashes" if crashed else "reaches the cap"] for name, score, crashed in runners]
    return f"Course {result['course']}:\n{columns(rows, '  ')}" + (
        f"\nWrote {result['gif']}" if "gif" in result else ""
    )


def comparison(result: Result) -> str:
    from dinolab.workflows.compare.rows import HEADINGS, cautions, cells, tables

    lines = []
    for game, rows in tables(result["rows"]).items():
        lines += [f"\n{game}", columns([HEADINGS, *map(cells, rows)]), *cautions(result["unranked"], game)]
    return "\n".join([*lines, f"Wrote {result['report']}, with runs.csv, courses.csv and curves.csv beside it"])


def catalogue(found: Result) -> str:
    lines = ["Presets (dinolab train NAME):", columns(list(found["presets"].items()), "  ")]
    lines += [
        f"{kind.capitalize()}: {', '.join(found[kind]) or 'none'}" for kind in ("pretrained", "baselines", "runs")
    ]
    return "\n".join(lines)
