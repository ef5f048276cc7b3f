"""The commands and their options. This imports nothing heavy, so `--help` is instant."""

import argparse
from collections.abc import Callable
from pathlib import Path

_POLICY = "a policy file, a run directory, a name from `dinolab list`, or your own agent as FILE.py:NAME"
_EXPERIMENT = "a preset such as neat or dqn+turbo, a TOML file, a neat-python INI file, or a learner as FILE.py:NAME"

Parser = argparse.ArgumentParser


def _between(low: float, high: float, kind: type[int] | type[float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"should be from {low:,} to {high:,}, not {text}")
        return value

    return number


def _path(text: str) -> Path:
    return Path(text).expanduser()


class _Version(argparse.Action):
    def __call__(self, parser: Parser, *_: object, **__: object) -> None:
        from importlib import metadata

        print(f"dinolab {metadata.version('dinolab')}")
        parser.exit()


def _pool_options(parser: Parser) -> None:
    parser.add_argument("--workers", type=int, metavar="N", help="browsers to use (default: one a core)")
    parser.add_argument("--remote", metavar="URL", help="a Selenium Grid or other WebDriver server to run them on")


def _set_option(parser: Parser) -> None:
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change a setting; see `dinolab list NAME`"
    )


def _game_option(parser: Parser) -> None:
    parser.add_argument(
        "--set", action="append", default=[], metavar="game.KEY=VALUE", help="change the game, or what an agent sees"
    )


def _driver_option(parser: Parser) -> None:
    parser.add_argument("--driver", choices=["page", "python"], help="where networks run (default: page)")


def _course_options(parser: Parser, *, count: bool = True) -> None:
    if count:
        parser.add_argument("--courses", type=int, metavar="N", help="how many test courses (default: 100)")
    parser.add_argument("--cap", type=int, metavar="SCORE", help="the score that ends an episode (default: 30000)")
    parser.add_argument("--timing", choices=["exact", "real"], help="default: as trained")


def _session_options(parser: Parser) -> None:
    _pool_options(parser)
    _set_option(parser)
    parser.add_argument("--watch", action="store_true", help="open a live window, and keep pace with it")
    parser.add_argument("--windows", type=_between(1, 9), metavar="N", help="open this many tiled live windows")
    parser.add_argument("--free", action="store_true", help="watch, but do not wait for the window")
    parser.add_argument("--tensorboard", action="store_true", help="also log to DIR/tensorboard")


def _new_run_options(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME", help=_EXPERIMENT)
    parser.add_argument("--seed", type=int, metavar="N", help="fixes the whole run (default: 1)")
    parser.add_argument("--out", type=_path, metavar="DIR", help="a new run directory (default: under runs/)")
    parser.add_argument("--start-from", metavar="POLICY", help="carry a policy into the new run")
    _driver_option(parser)
    _session_options(parser)


def _hosting_options(parser: Parser) -> None:
    parser.add_argument("--listen", metavar="ADDRESS[:PORT]", help="where volunteers connect (default: 127.0.0.1)")
    parser.add_argument("--public-url", metavar="URL", help="the address that volunteers use, such as a TLS proxy's")
    parser.add_argument("--wait", type=_between(0, 500), default=0, metavar="N", help="start when N have joined")


def build_parser() -> Parser:
    parser = Parser(prog="dinolab", description="Train agents on Chrome's real dino game.")
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, browser: bool = True) -> Parser:
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.add_argument("--json", action="store_true", help="print one JSON object, and nothing else, on stdout")
        if browser:
            sub.add_argument("--chrome", metavar="PATH", help="the browser (or set DINOLAB_CHROME)")
            sub.add_argument("--chromedriver", metavar="PATH", help="its driver (or set DINOLAB_CHROMEDRIVER)")
        return sub

    _new_run_options(command("train", "train an agent"))

    sub = command("resume", "go on with a stopped run")
    sub.add_argument("run", type=_path, metavar="DIR")
    sub.add_argument("--learner", metavar="NAME", help="the run's learner again, if it is not part of dinolab")
    _session_options(sub)
    sub.add_argument("--host", action="store_true", help="open it to volunteers")
    _hosting_options(sub)

    sub = command("eval", "score policies on test courses")
    sub.add_argument("policies", nargs="+", metavar="POLICY", help=_POLICY)
    _game_option(sub)
    sub.add_argument("--first-course", type=int, metavar="K", help="default: 1000000000, the first test course")
    _course_options(sub)
    _driver_option(sub)
    _pool_options(sub)

    sub = command("replay", "watch policies run a course")
    sub.add_argument("policies", nargs="+", metavar="POLICY", help=_POLICY)
    sub.add_argument("--course", type=int, metavar="N", help="default: 1000000000, the first test course")
    sub.add_argument(
        "--generation", type=int, action="append", default=[], metavar="N", help="a run's best at this step; repeatable"
    )
    _course_options(sub, count=False)
    _game_option(sub)
    sub.add_argument("--speed", type=float, metavar="X", help="times normal speed (default: 1)")
    sub.add_argument("--gif", type=_path, metavar="FILE", help="write an animation, and open no window")
    sub.add_argument("--start", type=float, metavar="SECONDS", help="the game time at which the GIF starts")
    sub.add_argument("--seconds", type=float, metavar="N", help="the GIF's length (default: 15)")

    sub = command("explain", "say why a policy crashed on a course, and whether it could have been saved")
    sub.add_argument("policy", metavar="POLICY", help=_POLICY)
    sub.add_argument("--course", type=int, metavar="N", help="default: 1000000000, the first test course")
    sub.add_argument("--gif", type=_path, metavar="FILE", help="write the crash in slow motion, beside a way out")
    _course_options(sub, count=False)
    _game_option(sub)

    sub = command("play", "let a policy play untouched chrome://dino in real time")
    sub.add_argument("policy", metavar="POLICY", help=_POLICY)
    sub.add_argument(
        "--seconds", type=_between(0.1, 10_000_000, float), metavar="N", help="default: until closed; 60 if headless"
    )
    sub.add_argument("--headless", action="store_true", help="open no window")
    _game_option(sub)

    sub = command("record", "record demonstrations for imitation")
    sub.add_argument("file", type=_path, metavar="FILE", help="a file to start, or to add to")
    sub.add_argument("--teacher", metavar="POLICY", help="record a policy's play, with no window")
    sub.add_argument("--minutes", type=float, metavar="N", help="with --teacher: game time to play (default: 30)")
    sub.add_argument("--seed", type=int, metavar="N", help="with --teacher: fixes the courses (default: 1)")
    _set_option(sub)

    sub = command("report", "write the report of a run, or of several overlaid", browser=False)
    sub.add_argument("runs", nargs="+", type=_path, metavar="DIR")
    sub.add_argument(
        "--out", type=_path, metavar="FILE", help="default: DIR/report.html; for several, runs/report.html"
    )

    sub = command("compare", "train several experiments and set them side by side")
    players = "a baseline, a policy file, a run directory, pretrained:NAME or an agent as FILE.py:NAME"
    sub.add_argument("names", nargs="+", metavar="NAME", help=f"{_EXPERIMENT}; or, not to be trained, {players}")
    sub.add_argument(
        "--sweep", action="append", default=[], metavar="KEY=A,B,C", help="a row for each value; several make a grid"
    )
    sub.add_argument("--seeds", type=_between(1, 1000), metavar="N", help="runs of each experiment (default: 3)")
    sub.add_argument("--first-seed", type=int, metavar="N", help="default: 10001, past those that tuned the presets")
    sub.add_argument("--out", type=_path, metavar="DIR", help="default: runs/compare")
    _course_options(sub)
    _set_option(sub)
    _pool_options(sub)

    sub = command("host", "train with volunteers, who join by opening a link")
    _new_run_options(sub)
    _hosting_options(sub)
    sub.set_defaults(host=True)

    sub = command("list", "list presets, agents and runs, or one preset's settings", browser=False)
    sub.add_argument("name", nargs="?", metavar="NAME", help=_EXPERIMENT)

    sub = command("doctor", "check the browser, driver, game and display")
    sub.add_argument("--remote", metavar="URL", help="check a WebDriver server instead")

    sub = command("bench", "measure every way of running the game")
    sub.add_argument("--quick", action="store_true", help="fewer and shorter turns")

    sub = command("setup", "install a browser if there is none", browser=False)
    sub.add_argument("--for-tests", action="store_true", help="and what the tests need")
    return parser
