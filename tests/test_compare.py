import csv
import signal
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dinolab
from dinolab.runs import intervals
from dinolab.runs.checkpoint import Checkpoint
from dinolab.training import experiments
from dinolab.workflows.compare import Comparing, plan
from dinolab.workflows.compare.rows import cautions, tables, unranked
from support import QUICK, alive, dinolab_json, eventually, running, sets

SMALL = [each for each in QUICK["neat"] if not each.startswith(("test", "neat.pop_size"))]
TRIAL = ["--courses", 4, "--cap", 500, "--out", "out"]


def compare(*names, **keywords):
    return dinolab.compare(*names, **{"courses": 4, "cap": 500, "out": "out", "workers": 1, "seeds": 1} | keywords)


def planned(*names, **keywords):
    return plan(names, Comparing(**{"seeds": 1} | keywords), Path("out"))


def sheet(name):
    with Path(f"out/{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_sweep_in_two_processes_gives_the_runs_that_train_does_and_is_not_repeated():
    arguments = ["compare", "neat", "idle", "--sweep", "neat.pop_size=20,30", "--workers", 2, *TRIAL, *sets(SMALL)]
    result = dinolab_json(*arguments, "--seeds", 1)
    assert [row["label"] for row in result["rows"]] == ["neat neat.pop_size=20", "neat neat.pop_size=30", "idle"]
    runs, courses = sheet("runs"), sheet("courses")
    whose = [("neat", "10001", "20"), ("neat", "10001", "30"), ("idle", "", "")]
    assert [(run["name"], run["seed"], run["neat.pop_size"]) for run in runs] == whose
    settings = experiments.parse_changes([*SMALL, "neat.pop_size=30", "test={courses=4,cap=500}"])
    alone = dinolab.train("neat", 10001, "alone", settings, workers=1)
    assert [int(course["score"]) for course in courses[4:8]] == alone.test.scores
    assert (float(runs[1]["mean"]), int(runs[1]["frames"])) == (alone.test.mean, alone.frames)
    assert [point["step"] for point in sheet("curves")] == list("123456") * 2
    # It crashes at the first cactus, about four and a half seconds in.
    assert float(runs[2]["crashes_per_hour"]) == pytest.approx(3600 / 4.5, rel=0.15)
    assert "Too few seeds to rank neat" in Path("out/comparison.html").read_text()

    written = {path: path.stat().st_mtime_ns for path in Path("out").glob("*/checkpoint.npz")}
    again = compare("neat", sweep={"neat.pop_size": np.array([20, 30])}, settings=experiments.parse_changes(SMALL))
    assert again.rows == result["rows"][:2] and len(written) == 2
    assert {path: path.stat().st_mtime_ns for path in written} == written
    with pytest.raises(dinolab.BadInput, match=r"another test\.cap"):
        compare("neat", sweep={"neat.pop_size": [20]}, settings=experiments.parse_changes(SMALL), cap=99)


@pytest.mark.parametrize("killed", [False, True])
def test_however_it_stops_its_runs_checkpoint_and_end(killed):
    endless = sets([*SMALL, "neat.pop_size=20", "budget.steps=100000"])
    with running("compare", "neat", "--seeds", 3, "--workers", 2, *TRIAL, *endless) as process:
        eventually(lambda: len(list(Path("out").glob("*/metrics.jsonl"))) == 2, 60)
        family = process.children(recursive=True)
        if not killed:
            process.send_signal(signal.SIGINT)
            assert "goes on from here" in process.finish(130)
    eventually(lambda: not alive(family))
    runs = list(Path("out").iterdir())
    assert len(runs) == 2
    for run in runs:
        assert Checkpoint.load(run / "checkpoint.npz").run["step"] > 0


def test_a_run_that_was_resumed_since_is_scored_afresh():
    settings = experiments.parse_changes([*SMALL, "neat.pop_size=40", "budget.steps=1"])
    (before,) = compare("neat", settings=settings).rows
    resumed = dinolab.resume("out/neat-seed10001", {"budget.steps": 12}, workers=1)
    (after,) = compare("neat", settings=settings | {"budget": {"steps": 12}}).rows
    assert before["mean"] != after["mean"] == resumed.test.mean


def test_a_row_whose_run_fails_is_left_out_and_named():
    settings = experiments.parse_changes([*QUICK["dqn"], "dqn.optimizer=sgd", "budget.steps=1"])
    del settings["test"]
    result = compare("dqn", sweep={"dqn.learning_rate": [0.01, 1e9]}, settings=settings)
    assert [row["swept"] for row in result.rows] == [{"dqn.learning_rate": 0.01}]
    assert "is not finite" in result.failed[0]["error"] and "Left out" in Path(result.report).read_text()


def test_policies_and_agents_are_rows_in_each_swept_game_and_their_names_stay_text():
    dinolab.load("scripted").save("=1+é.json")
    agents = [lambda _: 0, lambda _: 1]
    result = compare("=1+é.json", "pretrained:neat", *agents, sweep={"game.reaction_delay": [0, 200]})
    names = ["=1+é.json", "pretrained:neat", "lambda", "lambda 2"]
    assert [row["name"] for row in result.rows] == np.repeat(names, 2).tolist() and len(tables(result.rows)) == 1
    assert result.rows[0]["mean"] == 500 and result.rows[1]["mean"] < 100
    assert sheet("runs")[0]["name"] == sheet("courses")[0]["name"] == "'=1+é.json"
    assert "=1+é.json game.reaction_delay=0 never crashed" in Path(result.report).read_text(encoding="utf-8")
    Path("out/runs.csv").write_text("my own figures")
    with pytest.raises(dinolab.BadInput, match="replaces only what it wrote"):
        compare("idle")


def test_each_game_gets_its_own_table_and_players_play_it():
    entries = planned("neat", "neat+reflex", "dqn", "scripted", changes={"game": {"top_speed": 20}})
    assert [entry.name for entry in entries] == ["neat", "dqn", "scripted", "neat+reflex", "scripted"]
    games = [entry.player.game for entry in entries if entry.player]
    assert [(game.reaction_delay, game.top_speed) for game in games] == [(0, 20), (200, 20)]


def test_several_sweeps_make_a_grid_with_a_folder_for_each_run():
    sweep = experiments.parse_sweeps(["game.observation=edges, rich", "neat.bias_init_mean=-1,1"])
    runs = [run for entry in planned("neat", sweep=sweep, seeds=2, first_seed=7) for run in entry.runs]
    cells = [(run.experiment.game.observation, run.experiment.neat.bias_init_mean, run.experiment.seed) for run in runs]
    assert cells == [(seen, bias, seed) for seen in ("edges", "rich") for bias in (-1, 1) for seed in (7, 8)]
    assert len({run.directory.path for run in runs}) == 8
    assert experiments.parse_sweeps(["dqn.hidden=[8],[8, 8]"]) == {"dqn.hidden": [[8], [8, 8]]}


@pytest.mark.parametrize(
    ("names", "keywords", "message"),
    [
        (["scripted"], {"settings": {"budget.steps": 2}}, "budget.steps has no effect"),
        (["pretrained:dqn"], {"sweep": {"game.observation": ["edges"]}}, "game.observation has no effect"),
        (["neat"], {"sweep": {"seed": [1, 2]}}, "Use --seeds"),
        (["neat"], {"sweep": {"neat.pop_size": [9, 9]}}, "none twice"),
        (["neat"], {"sweep": {"neat.pop_size": 9}}, "list of values"),
        (["neat"], {"sweep": {"neat.popsize": [9]}}, "Did you mean 'pop_size'"),
        (["neat"], {"sweep": {"neat.pop_size": [9, -1]}}, "pop_size is '-1'"),
        (["neat"], {"sweep": {"game.frame_skip": [2]}, "settings": {"game.decision_interval": 3}}, "set and swept"),
        (["neat"], {"sweep": {"neat.pop_size": range(2, 20_000)}}, "the limit is 10,000"),
        (["pretrained:naet"], {}, "Did you mean 'neat'"),
        ([], {}, "at least one"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_trained(names, keywords, message):
    with pytest.raises(dinolab.BadInput, match=message):
        compare(*names, **keywords)
    assert not Path("out").exists()


def test_intervals_cover_the_truth_and_chance_is_rarely_taken_for_a_difference():
    rng = np.random.default_rng(0)
    covered = [low < 0 < high for low, high in map(intervals.of_mean, rng.normal(size=(100, 25)))]
    assert 0.85 < np.mean(covered) < 1
    assert np.mean([intervals.differ(*pair) for pair in rng.normal(size=(1000, 2, 3))]) < 0.05
    assert intervals.differ([1, 2, 3], [11, 12, 13]) and not intervals.differ([1], [1000])
    assert intervals.of_rate([0, 0], [1, 2]) == [0, 1] and intervals.of_mean([5]) is None
    # The exact Poisson limits of a count of 3 are 0.619 and 8.77.
    assert intervals.of_rate([1, 1, 1], [1, 1, 1]) == pytest.approx([0.619 / 3, 8.77 / 3], rel=0.05)
    assert intervals.of_rate([0, 0, 300], [1, 1, 1]) == [0, 300]


@given(st.lists(st.integers(0, 30_000), min_size=2, max_size=12))
def test_an_interval_holds_the_mean_and_lies_within_the_values(values):
    low, high = intervals.of_mean(values)
    assert min(values) <= low <= np.mean(values) <= high <= max(values)


def test_only_rows_that_chance_could_swap_are_called_unranked():
    samples = {"a": [900, 1000, 1100], "b": [800, 950, 1100], "c": [50, 51, 52]}
    rows = [
        {"label": label, "samples": own, "mean": np.mean(own), "crashes": 1, "seeds": [1, 2, 3], "game": {}}
        for label, own in samples.items()
    ]
    (title,) = tables(rows)
    assert list(cautions(unranked(rows), title)) == ["Too few seeds to rank a against b."]
