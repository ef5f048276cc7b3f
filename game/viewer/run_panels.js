// The panels on the whole: a run's gate, curve, population and ending, or a race's course.
import { PALETTE } from "../../js_patches/boot/constants.js";
import { element, format, make, setText } from "../shared/page.js";
import { drawCurve, paint } from "../shared/plots.js";

const SHOWN_ELSEWHERE = ["step", "best", "mean", "seconds", "gate_stages", "validation", "frames", "frames_a_second"];
const MEANINGS = {
  age: "decisions made",
  replay_size: "moments remembered",
  epsilon: "share of random moves",
  average_loss: "what training lowers",
  divergence: "how far it is from random play",
  average_reward: "for each decision",
  weight_norms: "size of each layer",
  dead_units: "share that never fire",
  updates: "batches studied",
  births: "dinos bred so far",
  edges: "in the leader's network",
};
// A smaller share of the bar has no room for its name.
const LEAST_NAMED_SHARE = 0.07;

/** One bar, split among parts of { name, amount, colour }. */
function showBar(id, parts) {
  const total = parts.reduce((sum, { amount }) => sum + amount, 0);
  const span = ({ name = "", amount, colour }) =>
    make(
      "span",
      { title: name, style: `flex-grow: ${(100 * amount) / total}; background: ${colour}` },
      amount / total < LEAST_NAMED_SHARE ? "" : name,
    );
  element(id).replaceChildren(...parts.map(span));
}

/** The last panel. `facts` are rows of [name, value, meaning]. */
function showExtra(title, { parts = [], facts = [], note = "" }) {
  setText("extra-title", title);
  showBar("shares", parts);
  const row = ([name, value, meaning = ""]) =>
    make("div", {}, make("dt", {}, `${name} `, make("small", {}, meaning)), make("dd", {}, format(value)));
  element("facts").replaceChildren(...facts.map(row));
  setText("extra-note", note);
}

function showPopulation(latest) {
  const parts = (amounts, shade) =>
    Object.entries(amounts).map(([name, amount], place) => ({
      name,
      amount,
      colour: PALETTE[shade(name, place) % PALETTE.length],
    }));
  if (latest.species_sizes) {
    const note = "Families of similar networks, by size. Each breeds within itself, so a new idea has time to improve.";
    return showExtra("Species", { parts: parts(latest.species_sizes, (name) => Number(name) - 1), note });
  }
  if (latest.fitness_shares) {
    const note = "How much of all the generation's fitness its best few hold. The fitter have more children.";
    return showExtra("Fitness shares", { parts: parts(latest.fitness_shares, (_, place) => place), note });
  }
  const figures = Object.entries(latest).filter(([name]) => !SHOWN_ELSEWHERE.includes(name));
  showExtra("Health", { facts: figures.map(([name, value]) => [name.replaceAll("_", " "), value, MEANINGS[name]]) });
}

function showGate(stages, passed) {
  setText("gate-title", `The gate: ${passed} of ${stages.length} stages passed`);
  showBar(
    "gate",
    stages.map((_, stage) => ({ amount: 1, colour: stage < passed ? "var(--good)" : "var(--line)" })),
  );
  const next = passed < stages.length ? ` Next: ${stages[passed]}.` : "";
  setText("gate-note", `An exam on courses that it never trains on. Passing every stage solves the game.${next}`);
}

export function showEnding(ending) {
  element("ending").hidden = !ending;
  if (!ending) return;
  element("ending").classList.toggle("solved", ending.solved);
  setText("verdict", ending.verdict);
  element("findings").replaceChildren(...ending.findings.map((finding) => make("p", {}, finding)));
  element("tries").replaceChildren(
    ...ending.tries.flatMap(([command, use]) => [make("dt", {}, command), make("dd", {}, use)]),
  );
}

export function paintRun({ show, subject }, { curve, latest }) {
  element("gate-card").hidden = element("curve-card").hidden = show.mode !== "watch";
  if (show.mode === "watch") {
    showGate(show.gate, latest?.gate_stages ?? 0);
    setText("curve-title", `${show.score_name} by ${show.step_name}`);
    setText("curve-note", show.score_note);
    paint("curve", (...canvas) => drawCurve(...canvas, curve));
    return showPopulation(latest ?? {});
  }
  const { number, timing, width, speed, time } = subject.flock.course;
  const facts = [
    ["number", String(number), "fixes the obstacles"],
    ["display", `${timing.hertz} Hz, ${width} px`, "the one simulated"],
    ["speed", speed.toFixed(2), "rises as the game goes on"],
    ["game time", `${(time / 1000).toFixed(1)} s`],
  ];
  showExtra("Course", { facts });
}
