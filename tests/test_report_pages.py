"""What a reader of a report sees. The runs are stored ones, with their logs rewritten."""

import json
import re
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from dinolab import policy
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome
from dinolab.nn import formats
from dinolab.runs.charts import Pen
from dinolab.runs.diagram import diagram
from dinolab.runs.directory import RunDirectory
from dinolab.runs.report import write_report
from dinolab.settings import GameSettings
from support import FIXTURES

CAUSES = [{"obstacle": "middle pterodactyl", "speed": 9, "hertz": 144, "crashes": 2, "course": 10**9}] * 20
TEST = {"scores": [50] * 40, "mean": 50, "crashes": 40, "cap": 30_000, "causes": CAUSES}
CHARTS = """
return [...document.querySelectorAll(".chart:not(.network)")].map((chart) => ({
  title: chart.parentNode.querySelector("h2").textContent,
  ticks: ["xtick", "ytick"].map((axis) => [...chart.querySelectorAll(`[id^=${axis}] text`)].map((t) => t.textContent)),
  text: chart.textContent,
  strokes: [...chart.querySelectorAll("[id^=axes] > [id^=line2d] > path")].map((path) => path.style.stroke),
  marks: chart.querySelectorAll("[id^=axes] > [id^=line2d] use, [id*=Collection] path").length,
}));
"""


@pytest.fixture(scope="module")
def browser():
    with closing(Chrome(BrowserOptions())) as chrome:
        chrome.start()
        yield chrome


def stored(learner, name, steps=2, tested=True, **settings):
    run = RunDirectory(shutil.copytree(FIXTURES / "runs-v1" / learner, Path(name)))
    last = run.read_metrics()[-1]
    rows = (
        last | {"step": step, "frames": 1000 * step, "seconds": step / 4, "best": 45.0 * step, "mean": 41.0}
        for step in range(1, steps + 1)
    )
    run.metrics.write_text("".join(json.dumps(row) + "\n" for row in rows))
    for key, value in settings.items():
        run.config.write_text(re.sub(f"(?m)^{key} = .*", f"{key} = {value}", run.config.read_text()))
    if tested:
        run.summary.write_text(json.dumps({"solved": False, "command": "dinolab train", "test": TEST}))
    return run


def show(browser, *runs, width=1200):
    write_report(runs, Path("page.html"))
    browser.devtools("Emulation.setDeviceMetricsOverride", width=width, height=800, deviceScaleFactor=1, mobile=False)
    browser.visit(Path("page.html").absolute().as_uri())
    return browser.run(CHARTS)


def texts(browser, selector):
    return browser.run("return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", selector)


@pytest.mark.parametrize(
    ("learner", "steps"), [*((path.name, 1) for path in sorted((FIXTURES / "runs-v1").iterdir())), ("neat", 3000)]
)
def test_every_chart_has_numbers_and_something_drawn(browser, learner, steps):
    charts = show(browser, stored(learner, "run", steps))
    assert len(charts) >= 3
    for chart in charts:
        assert chart["marks"] and all(len(set(ticks)) == len(ticks) >= 2 for ticks in chart["ticks"]), chart
    assert ("log scale" in charts[0]["text"]) == (steps > 1)
    assert ("45" in charts[0]["text"].split()) == (steps == 1)
    assert Path("page.html").stat().st_size < 300_000


def test_a_figure_that_was_never_measured_gets_words_and_no_chart(browser):
    run = stored("dqn", "run")
    run.metrics.write_text(re.sub(r'"average_loss": [^,]+', '"average_loss": null', run.metrics.read_text()))
    assert "Loss" not in [chart["title"] for chart in show(browser, run)]
    assert any(text.startswith("LossNot measured") for text in texts(browser, ".card"))


def test_an_experiment_has_one_colour_on_every_chart_and_its_seeds_share_it(browser):
    runs = [stored("dqn", "unfinished", tested=False)]
    runs += [stored("neat", f"{size}-{seed}", pop_size=size, seed=seed) for size in (30, 40) for seed in (1, 2)]
    by_frames, by_time, tested = (chart["strokes"] for chart in show(browser, *runs)[:3])
    assert by_frames == by_time and by_frames[1:] == tested
    assert [by_frames.index(colour) for colour in by_frames] == [0, 1, 1, 3, 3]
    assert texts(browser, ".key li")[:3] == ["unfinished", *(f"neat, neat.pop_size={n} (2 runs)" for n in (30, 40))]
    assert texts(browser, "tr:has(b) td")[:2] == ["neat, neat.pop_size=30 (2 runs)", "0 of 2 solved"]
    top, bottom = browser.run(
        "const box = (name) => document.querySelector(name).getBoundingClientRect();"
        "return [box('.key').top, box('.chart').bottom]"
    )
    assert top >= bottom


def test_no_two_runs_are_drawn_alike():
    assert len({Pen.numbered(index).colour for index in range(100)}) == 100


def test_every_cause_is_listed_and_nothing_spills_off_a_phone(browser):
    show(browser, stored("dqn", "a_long_name_" * 8), stored("neat", "other"), width=340)
    assert texts(browser, "details details summary") == ["10 more causes, with 20 crashes"] * 2
    assert texts(browser, "td").count("middle pterodactyl") == 40
    spilt = browser.run("""
      for (const details of document.querySelectorAll("details")) details.open = true;
      const boxes = [document.documentElement, ...document.querySelectorAll(".card")];
      return boxes.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.innerText.slice(0, 40));
    """)
    assert spilt == []


def test_charts_take_their_greys_from_the_page(browser):
    show(browser, stored("neat", "run"))
    fills = browser.run("""
      document.documentElement.style.setProperty("--faint", "rgb(1, 2, 3)");
      return [...document.querySelectorAll(".chart:not(.network) text")].map((text) => getComputedStyle(text).fill);
    """)
    assert set(fills) == {"rgb(1, 2, 3)"}


@pytest.mark.parametrize(
    ("name", "units", "note"),
    [
        ("neat", 0, ""),
        ("neuroevolution", 0, "Drawn: 37 of 39 edges (the rest have a weight of 0)."),
        (
            "dqn",
            104,
            "Drawn: 136 of 5,184 edges (the strongest between the units shown). Not drawn: 104 hidden units.",
        ),
    ],
)
def test_a_diagram_says_what_it_leaves_out(name, units, note):
    agent = policy.find(name)
    layout = diagram(agent.network, agent.game)
    assert layout["left_out"] == {"units": units, "edges": formats.size(agent.network) - len(layout["edges"])}
    assert layout["note"] == note


def test_a_huge_graph_is_drawn_in_part():
    nodes = [{"key": key, "edges": [(-1, 1.0)]} for key in range(1000)]
    layout = diagram({"kind": "graph", "nodes": nodes}, GameSettings())
    assert len(layout["edges"]) == 14 and layout["left_out"] == {"units": 986, "edges": 986}
