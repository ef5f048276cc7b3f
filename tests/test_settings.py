"""Layers of settings: which one wins, where its paths lead, and that none is ignored in silence."""

import shlex
from pathlib import Path

import pytest

from dinolab import policy
from dinolab.agents.imitation.sources import gather
from dinolab.errors import BadInput
from dinolab.settings import GameSettings
from dinolab.training import experiments, learners
from dinolab.workflows import catalogue
from support import FIXTURES

INI = (FIXTURES / "neat-python.ini").read_text()
RECORDING = (FIXTURES / "demonstrations-v1.jsonl").read_text()


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def load(name, *assignments):
    return experiments.load(name, experiments.parse_changes(assignments))


def values(experiment):
    return experiments.to_table(experiment) | {"name": ""}


@pytest.mark.parametrize(
    ("name", "changes", "size"),
    [
        ("beside.toml", [], 500),
        ("based.toml", [], 500),
        ("n.ini+big.toml", [], 500),
        ("big.toml+n.ini", [], 30),
        ("big.toml", ["neat.config=n.ini"], 30),
        ("n.ini", ["neat.pop_size=500"], 500),
        ("n.ini+small.ini", [], 9),
    ],
)
def test_the_higher_layer_wins_whatever_its_format(name, changes, size):
    big = "[neat]\npop_size = 500\n"
    write({"n.ini": INI, "small.ini": "[NEAT]\npop_size = 9", "big.toml": big})
    write({"beside.toml": big + "config = 'n.ini'", "based.toml": "base = 'n.ini'\n" + big})
    neat = load(name, *changes).neat
    assert (neat.pop_size, neat.num_hidden, neat.max_stagnation) == (size, 1, 20)


def test_paths_are_from_their_file_and_config_toml_holds_from_anywhere(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    write({"a.jsonl": "", "best/champion.json": "", "home/n.ini": INI, "work/n.toml": "neat.config = '~/n.ini'"})
    write({"work/files.toml": "base = 'imitation'\nimitation.files = ['a.jsonl', '~/b.jsonl']"})
    write({"work/teacher.toml": "base = 'imitation'\nimitation.teacher = 'best'\nstart_from = 'lstm.json'"})
    policy.find("imitation").save(Path("work/lstm.json"))
    assert load("work/n.toml").neat.pop_size == 30
    assert load("work/files.toml").imitation.files == [str(tmp_path / "work/a.jsonl"), str(tmp_path / "home/b.jsonl")]
    assert load("imitation", "imitation.files=a.jsonl").imitation.files == [str(tmp_path / "a.jsonl")]
    taught = load("work/teacher.toml")
    assert taught.imitation.teacher == str(tmp_path / "work/best")
    assert taught.start_from == str(tmp_path / "work/lstm.json")
    write({"run/config.toml": experiments.to_toml(taught)})
    monkeypatch.chdir("home")
    assert values(load("../run/config.toml")) == values(taught)


@pytest.mark.parametrize(
    ("name", "changes", "files", "teacher"),
    [
        ("imitation", [], ["mine.jsonl"], None),
        ("imitation", ["imitation.teacher=scripted"], [], "scripted"),
        ("imitation", ["imitation.teacher=neat"], [], "neat"),
        ("files.toml", ["imitation.teacher=scripted"], [], "scripted"),
        ("teacher.toml", ["imitation.files=['b.jsonl']"], ["b.jsonl"], None),
    ],
)
def test_the_settings_say_whom_imitation_learns_from(name, changes, files, teacher):
    write({"demonstrations/mine.jsonl": RECORDING, "demonstrations/blank.jsonl": RECORDING.partition("\n")[0]})
    write({"files.toml": "base = 'imitation'\nimitation.files = 'a.jsonl'"})
    write({"teacher.toml": "base = 'imitation'\nimitation.teacher = 'idle'"})
    own = load(name, *changes).imitation
    assert ([Path(file).name for file in own.files], own.teacher) == (files, teacher)


@pytest.mark.posix
def test_a_run_by_the_default_teacher_is_repeated_whatever_is_recorded_later():
    write({"demonstrations/blank.jsonl": RECORDING.partition("\n")[0]})
    first = load("imitation")
    write({"demonstrations/mine.jsonl": RECORDING, "config.toml": experiments.to_toml(first)})
    assert first.imitation.teacher == "neat-edges" and values(load("config.toml")) == values(first)
    assert shlex.split(experiments.command(first, Path("config.toml")))[-1] == 'imitation.teacher="neat-edges"'


def test_a_recording_with_no_episode_blocks_nothing_but_is_not_enough(arena):
    write({"good.jsonl": RECORDING, "blank.jsonl": RECORDING.partition("\n")[0]})
    assert len(list(gather(arena, load("imitation", "imitation.files=['blank.jsonl','good.jsonl']").imitation, 1))) == 2
    with pytest.raises(BadInput, match="no episodes"):
        list(gather(arena, load("imitation", "imitation.files=blank.jsonl").imitation, 1))


@pytest.mark.parametrize(
    ("name", "table", "key"),
    [
        ("dqn", "dqn={momentum=0.5}", "dqn.momentum"),
        ("dqn", "dqn={hidden=[],activation='logistic'}", "dqn.activation"),
        ("neuroevolution", "neuroevolution={elitist_share=0.5}", "neuroevolution.elitist_share"),
        ("classic/neuroevolution", "neuroevolution={tournament_size=2}", "neuroevolution.tournament_size"),
        ("classic/neat", "neat={elitism=3}", "neat.elitism"),
        ("classic/neat", "neat={restart_after=3}", "neat.restart_after"),
        ("neat", "neat={activation_options=['tanh']}", "neat.activation_options"),
        ("neat", "neat={response_mutate_rate=0.5}", "neat.response_mutate_rate"),
        ("neat-continuous", "neat={compatibility_weight_coefficient=2}", "neat.compatibility_weight_coefficient"),
        ("neat-continuous", "continuous={selection='rank',probability=0.2}", "continuous.probability"),
        ("imitation", "imitation={files='a.jsonl',teacher='idle'}", "imitation.teacher"),
        ("imitation", "imitation={files='a.jsonl',minutes=1}", "imitation.minutes"),
    ],
)
def test_a_key_with_no_effect_is_refused_unless_a_run_stored_it(caplog, name, table, key):
    write({"mine.toml": f"base = '{name}'\n{table}", "config.toml": f"name = 'old'\nbase = '{name}'\n{table}"})
    for given in ((name, table), ("mine.toml",)):
        with pytest.raises(BadInput, match=f"{key} has no effect while"):
            load(*given)
    stored = load("config.toml")
    assert f"{key} has no effect" in caplog.text
    assert experiments.build(experiments.to_table(stored), "config.toml") == stored


def test_a_higher_layer_may_switch_a_key_off():
    write({"mine.toml": "base = 'neuroevolution'\nneuroevolution.tournament_size = 8"})
    assert load("mine.toml", "neuroevolution.selection=roulette").neuroevolution.selection == "roulette"


@pytest.mark.parametrize("name", [*experiments.presets(), "dqn+turbo", "odd.ini"])
def test_a_listing_and_a_config_file_load_as_what_they_came_from(name):
    write({"odd.ini": INI})
    experiment = load(name)
    write({"mine.toml": catalogue.as_toml(experiment), "config.toml": experiments.to_toml(experiment)})
    assert values(load("mine.toml")) == values(load("config.toml")) == values(experiment)


@pytest.mark.parametrize("name", sorted(path.name for path in (FIXTURES / "runs-v1").iterdir()))
def test_stored_config_files_load_unchanged(name):
    path = FIXTURES / "runs-v1" / name / "config.toml"
    assert values(load(str(path))) == values(experiments.build(experiments.read_toml(path), str(path)))


def test_a_learners_defaults_do_not_depend_on_other_presets(monkeypatch):
    write({"a.toml": "learner = 'dqn'\ngate = [{courses = 1}]\ndqn.games = 3", "mine.toml": "learner = 'dqn'"})
    presets = {"a": Path("a.toml")} | experiments.presets()
    monkeypatch.setattr("dinolab.assets.named_files", lambda *_: presets)
    assert values(load("mine.toml")) == values(load("dqn"))


def test_frame_skip_is_decision_interval_in_every_layer():
    write({"skip.toml": "base = 'dqn'\ngame.frame_skip = 5"})
    assert load("skip.toml").game.decision_interval == 5
    assert load("skip.toml", "game.decision_interval=2").game.decision_interval == 2
    assert experiments.load("dqn", {"game": {"frame_skip": 4}}).game.decision_interval == 4
    assert "frame_skip" not in experiments.to_toml(load("skip.toml"))
    assert GameSettings(frame_skip=2, decision_interval=2) == GameSettings(decision_interval=2)


@pytest.mark.parametrize("games", [8, 512])
def test_dqn_starts_at_the_start_of_its_schedule(arena, games):
    experiment = load("dqn", f"dqn={{games={games},step_decisions=1024}}")
    metrics = learners.create(experiment, arena).step().metrics
    assert (metrics["age"], metrics["epsilon"], metrics["average_loss"]) == (1024, 1, None)


def test_imitation_scores_the_network_that_it_offers_and_undoes_an_interrupted_step(arena, monkeypatch):
    experiment = load("imitation", "imitation={minutes=2,updates=150,batch=64}")
    learner = learners.create(experiment, arena)
    undisturbed = learners.create(experiment, arena, learner.save()).step()
    scores = arena.play([undisturbed.best], learner.courses, 3000)["score"]
    assert undisturbed.metrics["best"] == scores.max() > 60

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(arena, "play", interrupt)
        learner.step()
    assert learners.create(experiment, arena, learner.save()).step() == undisturbed
