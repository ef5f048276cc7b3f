// What a volunteer sees: dinos at a speed that people can follow, and the figures of the run.
import { Playback } from "../../js_patches/drawing/playback.js";
import { element, format, paintStage, showFigures } from "../shared/page.js";
import { paint, drawCurve } from "../shared/plots.js";

const MOST_SHOWN = 60;
const SHOWN_CAP = 400;
// The curve follows the window's size and colours.
const REPAINT_MS = 250;

let show = null;
let playback = null;
let clock = 0;
let plays = 0;
let curve = [];
let paintedAt = 0;

/** `next` is { game, networks, course, cap }, or null. Under the same caption, it waits for the dinos on stage. */
export function stage(next, caption = "") {
  if (element("caption").textContent !== caption) playback = null;
  show = next;
  element("caption").textContent = caption;
  element("own-dinos").hidden = next === null;
}

function describe({ solved, mean, crashes, courses, cap }, generation) {
  const verdict = solved
    ? `Solved in generation ${format(generation)}!`
    : `Not solved: the run's budget ran out in generation ${format(generation)}.`;
  const test = `${format(courses)} ${courses === 1 ? "course" : "courses"} that it had never seen`;
  const falls = crashes === 0 ? "never crashed" : `crashed on ${format(crashes)}`;
  return `${verdict} On ${test}, the champion averaged ${format(mean)} out of ${format(cap)}, and ${falls}.`;
}

export function showNews({ frames, jobs, run }) {
  curve = run.curve ?? [];
  paintedAt = -Infinity;
  const [generation, best] = curve.at(-1) ?? [];
  element("own").hidden = jobs === 0;
  element("progress").hidden = curve.length === 0;
  element("outcome").hidden = !run.result;
  showFigures("contribution", { frames, batches: jobs });
  showFigures("run", { generation, best, ...(run.volunteers > 0 && !run.result && { volunteers: run.volunteers }) });
  if (run.result) element("result").textContent = describe(run.result, generation);
}

export function animate(elapsed, now) {
  if (curve.length > 0 && now > paintedAt + REPAINT_MS) {
    paintedAt = now;
    paint("curve", (...canvas) => drawCurve(...canvas, curve));
  }
  if (show === null) return;
  if (playback === null || playback.over) {
    const { game, networks, course = plays++, cap = SHOWN_CAP } = show;
    const runners = networks.slice(0, MOST_SHOWN).map((network) => ({ network }));
    playback = new Playback([{ game, runners }], course, cap);
    clock = 0;
  }
  clock += elapsed;
  if (playback.course.time < clock) playback.seek(clock);
  paintStage(playback, false);
}
