// The four panels under the stage.
import { element, format } from "../shared/page.js";
import { COLOURS, paint, drawBars, drawCurve, drawShares } from "../shared/plots.js";
import { drawNetwork } from "./network.js";

const ACTIONS = ["idle", "jump", "duck"];
const UNLISTED = ["step", "best", "mean", "seconds", "gate_stages", "validation", "frames"];
const NO_ACTIVITY = { inputs: [], outputs: [], hidden: [] };

function drawSignals(context, width, height, { diagram, dino }, { inputs, outputs }) {
  const named = (layer) => diagram.nodes.filter((node) => node.layer === layer);
  const row = (name, value = 0, scale = 1) => ({ name, value: value.toFixed(2), share: value / scale });
  const [low, high] = [Math.min(...outputs), Math.max(...outputs)];
  const rows = [
    ...named(0).map(({ name, index }) => row(name, inputs[index], 3)),
    null,
    ...named(1).map(({ name, index }) => ({
      ...row(diagram.values ? `Q ${name}` : name, outputs[index]),
      // Q-values lie close together, so their bars show only how they differ.
      ...(diagram.values && {
        value: (outputs[index] ?? 0).toFixed(3),
        share: (outputs[index] - low) / (high - low) || 0,
      }),
      strong: name === ACTIONS[dino.chosen],
    })),
    { name: "action", value: ACTIONS[dino.chosen], strong: true },
  ];
  drawBars(context, width, height, rows, true);
}

export function paintLeader(runner, activity) {
  const shown = activity ?? NO_ACTIVITY;
  paint("signals", (...canvas) => drawSignals(...canvas, runner, shown));
  paint("network", (...canvas) => drawNetwork(...canvas, runner.diagram, shown));
}

function titledPanel(id, title, draw, content) {
  element(`${id}-title`).textContent = title;
  paint(id, (...canvas) => draw(...canvas, content));
}

export function paintProgress({ curve, latest }, stepName) {
  titledPanel("curve", `Score by ${stepName}`, drawCurve, curve);
  if (latest?.species_sizes) return titledPanel("extra", "Species", drawShares, latest.species_sizes);
  if (latest?.fitness_shares) return titledPanel("extra", "Fitness shares", drawShares, latest.fitness_shares);
  const figures = Object.entries(latest ?? {}).filter(([name]) => !UNLISTED.includes(name));
  const rows = figures.map(([name, value]) => ({ name: name.replaceAll("_", " "), value: format(value) }));
  titledPanel("extra", "Health", drawBars, rows);
}

export function paintStandings(playback) {
  const { course, runners } = playback;
  const top = Math.max(1, ...runners.map((runner) => playback.scoreOf(runner)));
  const standings = runners.map((runner) => ({
    name: runner.label ?? "policy",
    value: format(playback.scoreOf(runner)),
    share: playback.scoreOf(runner) / top,
    colour: runner.colour ?? COLOURS.positive,
    strong: runner.dino.outcome === null,
  }));
  titledPanel("curve", "Standings", drawBars, standings);
  titledPanel("extra", "Course", drawBars, [
    { name: "number", value: String(course.number) },
    { name: "display", value: `${course.timing.hertz} Hz, ${course.width} px` },
    { name: "speed", value: course.speed.toFixed(2) },
    { name: "game time", value: `${(course.time / 1000).toFixed(1)} s` },
  ]);
}
