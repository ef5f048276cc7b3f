"""What the API returns. Each is the dict that the command's `--json` prints, with its keys as attributes too."""

import base64
import html
from pathlib import Path
from typing import Any

from dinolab.errors import counted

_MOST_LISTED = 12


class Result(dict[str, Any]):
    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"This {type(self).__name__} has no {name!r}. It has {', '.join(self)}.") from None

    def __dir__(self) -> list[str]:
        return [*self, *super().__dir__()]

    def __repr__(self) -> str:
        def short(value: Any) -> str:
            return f"[{len(value):,} values]" if isinstance(value, list) and len(value) > _MOST_LISTED else repr(value)

        return f"{type(self).__name__}({', '.join(f'{key}={short(value)}' for key, value in self.items())})"


class Evaluation(Result):
    # In the order of the courses.
    scores: list[int]
    crashed: list[bool]
    game_seconds: list[float]
    mean: float
    median: float
    crashes: int
    frames: int
    # Crashes grouped by `obstacle`, `speed` and `hertz`, the commonest first, each with a `course` to replay.
    causes: list[dict[str, Any]]


class Explanation(Result):
    crashed: bool
    score: int
    # Times are game time, from the start of the course.
    seconds: float
    obstacle: str | None
    # None if there was no crash, or if the search neither found a way nor ruled one out.
    avoidable: bool | None
    last_chance_seconds: float | None
    # Each change of action before the crash, and each change of key in a way out.
    decisions: list[dict[str, Any]]
    way_out: list[dict[str, Any]]


class Play(Result):
    # The best of `scores`, which has one for each game.
    score: int
    scores: list[int]
    crashes: int
    seconds: float
    hertz: int
    # Only for an agent in Python.
    decisions: int
    late: int
    too_slow: bool


class Race(Result):
    course: int
    policies: list[str]
    scores: list[int]
    crashed: list[bool]
    gif_seconds: float
    # The GIF's bytes, if one was made.
    animation: bytes | None = None

    def _repr_html_(self) -> str | None:
        if not self.animation:
            return None
        scores = ", ".join(f"{name} {score:,}" for name, score in zip(self.policies, self.scores, strict=True))
        picture = f'<img src="data:image/gif;base64,{base64.b64encode(self.animation).decode()}" alt="The race">'
        return f"{picture}<p>Course {self.course}: {html.escape(scores)}</p>"


def _framed(report: Path) -> str | None:
    if not report.exists():
        return None
    page = html.escape(report.read_text(encoding="utf-8"))
    return f'<iframe sandbox srcdoc="{page}" style="width: 100%; height: 640px; border: 0"></iframe>'


class Comparison(Result):
    rows: list[dict[str, Any]]
    # The pairs of rows that cannot be ranked, and the rows that are left out because a run failed.
    unranked: list[dict[str, Any]]
    failed: list[dict[str, Any]]
    report: str
    runs_csv: str
    courses_csv: str
    curves_csv: str

    def _repr_html_(self) -> str | None:
        return _framed(Path(self.report))


class Run(Result):
    solved: bool
    steps: int
    frames: int
    seconds: float

    def __init__(self, summary: dict[str, Any]) -> None:
        from dinolab.policy import Policy
        from dinolab.runs.directory import RunDirectory

        super().__init__(summary)
        # Read now, so that they stay this call's whatever happens to the directory later.
        run = RunDirectory(Path(summary["run"]).absolute())
        self.directory: Path = run.path
        self.champion: Policy = Policy.load(run.champion)
        self.metrics: list[dict[str, Any]] = run.read_metrics()
        self.test = Evaluation(summary["test"])

    def __repr__(self) -> str:
        verdict = "solved" if self.solved else "not solved"
        return f"<Run {self['run']}: {verdict} in {counted(self.steps, 'step')}, test mean {self.test.mean:,.0f}>"

    def _repr_html_(self) -> str | None:
        return _framed(self.directory / "report.html")
