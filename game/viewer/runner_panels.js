// The panels on one runner: its inputs, its outputs and its network, all from its latest decision.
import { element, format, make, setText } from "../shared/page.js";
import { paint } from "../shared/plots.js";
import { nameOf } from "./captions.js";
import { colourOfInput } from "./lines.js";
import { drawNetwork, INPUTS, OUTPUTS } from "./network.js";
import { hasCrashed } from "./player.js";
import { drawSilhouette } from "./silhouette.js";

const ACTIONS = ["idle", "jump", "duck"];
const NO_ACTIVITY = { inputs: [], outputs: [], hidden: [] };
const INPUT_RANGE = [-1, 3];
const OUTPUT_RANGE = [-1, 1];
const LINES = "the lines drawn on the game. A distance of 3 means nothing in sight.";
const RICH = " Rise is upward speed; contact is the time left.";
const MOTION = " Airborne and flying are 1 or 0, and the speed is the one that obstacles are seen to move at.";
const PICTURES = "how dark each cell of the grid on the game is. The afterimage fades, so a long trail means speed.";
const WITHOUT_NETWORK = {
  random: "It has no network: it presses keys at random.",
  recorded: "This is your own Python agent, whose actions are played back. Its workings cannot be shown.",
};

/** A named value, with a bar from zero, or from the low end of a range that has no zero. */
function row(name, value, [low, high], { colour, digits, taken }) {
  const place = (number) => `${100 * Math.min(1, Math.max(0, (number - low) / (high - low) || 0))}%`;
  const base = low < 0 && high > 0 ? 0 : low;
  const [from, to] = [Math.min(base, value ?? base), Math.max(base, value ?? base)].map(place);
  const bar = make("i", { style: `--from: ${from}; --to: ${to}; --colour: ${colour}` });
  const text = value?.toFixed(digits) ?? "–";
  return make("div", { className: taken ? "taken" : "" }, make("span", {}, name), bar, make("span", {}, text));
}

function ruleOf({ network, diagram }, outputs) {
  if (outputs.length === 0) return "";
  if (diagram.values)
    return "The highest output wins. DQN's are the reward that it expects from each action; PPO's, how it favours each.";
  const rule = `A key is held while its output is above ${format(network.threshold ?? 0.5)}.`;
  return outputs.length > 1 ? `${rule} If both are, duck wins.` : rule;
}

function showSignals(runner, { inputs, outputs }) {
  const { diagram, dino, flock } = runner;
  const [sources, results] = [INPUTS, OUTPUTS].map((layer) => diagram.nodes.filter((node) => node.layer === layer));
  const { pictured, rich, motion } = flock.observer;
  const action = flock.frames > 0 ? ACTIONS[dino.chosen] : "–";
  // Q-values lie close together, so their bars show only how they differ.
  const range = diagram.values ? [Math.min(...outputs), Math.max(...outputs)] : OUTPUT_RANGE;
  element("inputs").replaceChildren(
    ...(pictured ? [] : sources).map(({ name, index }) =>
      row(name, inputs[index], INPUT_RANGE, { colour: colourOfInput(name), digits: 2 }),
    ),
  );
  element("outputs").replaceChildren(
    ...results.map(({ name, index }) =>
      row(name, outputs[index], range, { colour: "var(--accent)", digits: 3, taken: name === action }),
    ),
    make(
      "div",
      { className: "taken" },
      make("span", {}, "action"),
      make("span", {}),
      make("span", { id: "action" }, action),
    ),
  );
  // A user's agent may have been shown pictures instead.
  const sight = runner.network.kind === "recorded" ? "The state of its game" : "All that it sees";
  setText("inputs-note", `${sight}: ${pictured ? PICTURES : LINES}${rich ? RICH : motion ? MOTION : ""}`);
  element("sight").hidden = !pictured;
  if (pictured) paint("sight", (...canvas) => drawSilhouette(...canvas, inputs));
  setText("outputs-note", ruleOf(runner, results));
}

export function paintRunner(player) {
  const runner = player.inspected;
  const { network, diagram, dino, flock } = runner;
  const activity = flock.frames > 0 ? dino.network.activity() : NO_ACTIVITY;
  const name = nameOf(player, runner);
  setText("signals-title", `Inputs and outputs of ${name}${hasCrashed(runner) ? ", as it crashed" : ""}`);
  showSignals(runner, activity);
  setText("network-title", `Network of ${name}`);
  setText("network-note", WITHOUT_NETWORK[network.kind] ?? diagram.note ?? "");
  element("network-key").hidden = diagram.edges.length === 0;
  element("network-plot").hidden = network.kind in WITHOUT_NETWORK;
  paint("network", (...canvas) => drawNetwork(...canvas, diagram, activity));
}
