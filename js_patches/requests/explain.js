// Tells how a network's episode ended, and whether any keys could have saved it.
import { IDLE } from "../boot/constants.js";
import { Reference } from "../checks/reference.js";
import { eventKeys } from "../player/controls.js";
import { nextObstacle } from "../player/observe.js";
import { Flock, outcomeNumbers } from "../sim/flock.js";
import { Rescue, upcomingFrames } from "../sim/rescue.js";
import { capture, restore } from "../sim/state.js";

// A way out starts at most this long before the crash, and must last this long after it.
const BEFORE_MS = 3000;
const AFTER_MS = 1500;
const MOST_STATES = 4_000_000;
const COARSE_GRAIN = 0.5;

/** Play an episode. Notes the keys held as [frame, key] at each change, and the last decisions that changed. */
function playThrough(flock) {
  const { course, dinos } = flock;
  const [dino] = dinos;
  const keys = [];
  const decisions = [];
  while (dino.outcome === null) {
    const { held, chosen, trex } = dino;
    const { time, horizon, dinoX } = course;
    const next = nextObstacle(horizon.obstacles, dinoX, course.width);
    const gap = next && next.xPos - dinoX - flock.dinoWidth;
    const height = trex.groundYPos - trex.yPos;
    flock.frame();
    if (dino.held !== held) keys.push([flock.frames - 1, dino.held]);
    if (dino.chosen !== chosen) decisions.push({ time, action: dino.chosen, gap, height });
  }
  return { keys, decisions: decisions.filter(({ time }) => time > course.time - BEFORE_MS) };
}

/** The state before each frame, from `since` to the crash. */
function lastStates(flock, since) {
  while (flock.course.time < since) flock.frame();
  const states = [];
  for (; flock.living.length > 0; flock.frame()) {
    states.push({ ...capture(flock), memory: null, time: flock.course.time });
  }
  return states;
}

/** The latest state from which there is a way, and its keys. */
function latestWay(rescue, states) {
  for (let frame = states.length - 1; frame >= 0 && !rescue.gaveUp; frame--) {
    const keys = rescue.from(frame, states[frame]);
    if (keys !== null) return { state: states[frame], keys };
  }
  return null;
}

/** Whether there is no way even for a dino that played otherwise, and stood on the ground at some early frame. */
function isHopeless(rescue, standing, frames) {
  // A dino that stands can do all that one that ducks can, by pressing or releasing that key.
  for (let frame = 0; frame < frames; frame++) if (rescue.from(frame, standing) !== null) return false;
  return !rescue.gaveUp;
}

/** The episode's own changes of key up to the way, and then the way's. */
function keysWith(own, { state, keys }) {
  const changes = own.filter(([frame]) => frame < state.frames);
  keys.forEach((key, step) => key !== (changes.at(-1)?.[1] ?? IDLE) && changes.push([state.frames + step, key]));
  return changes;
}

/** `direct` is the same game, with keys that act at once and at every frame. */
export function explain({ game, direct, network, course, cap }) {
  const flock = new Flock(game, course, cap, [network]);
  const { keys, decisions } = playThrough(flock);
  const { obstacle, time } = flock.dinos[0].outcome;
  const report = { outcome: outcomeNumbers(flock.dinos[0]), decisions, avoidable: null, way: null };
  if (obstacle === 0) return report;

  // From here on keys are what counts, whenever they were chosen.
  const recorded = (changes) => ({ kind: "recorded", changes });
  const states = lastStates(new Flock(direct, course, cap, [recorded(keys)]), time - BEFORE_MS);
  const scratch = new Flock(direct, course, cap, [null]);
  const standing = capture(scratch);
  restore(scratch, states[0]);
  const frames = upcomingFrames(scratch, time + AFTER_MS);

  const exact = new Rescue(scratch, frames, MOST_STATES);
  let way = latestWay(exact, states);
  if (exact.gaveUp) way = latestWay(new Rescue(scratch, frames, MOST_STATES, COARSE_GRAIN), states);
  if (way === null) return { ...report, avoidable: isHopeless(exact, standing, states.length / 2) ? false : null };

  const changes = keysWith(keys, way);
  const reference = new Reference(direct, course, recorded(changes), eventKeys);
  const end = states[0].frames + frames.length;
  for (let frame = 0; frame < end && !reference.runner.crashed; frame++) reference.frame();
  if (reference.runner.crashed) return report;
  const timeOf = (frame) => frames[frame - states[0].frames][0].time;
  const presses = changes.filter(([frame]) => frame >= way.state.frames).map(([frame, key]) => [timeOf(frame), key]);
  return { ...report, avoidable: true, way: { time: way.state.time, isLatest: !exact.gaveUp, presses, changes } };
}
