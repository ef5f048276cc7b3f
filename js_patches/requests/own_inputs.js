// Plays networks whose inputs a user's Python function makes from the observation. Dinos on one course mostly see the
// same things, so Python is asked once for each distinct observation, and for those that may follow if the action holds.
import { buildNetwork } from "../networks/build.js";
import { Flock, outcomeNumbers } from "../sim/flock.js";
import { lookAhead } from "../sim/state.js";

const DECISIONS_AHEAD = 32;

let job = null;

function isSame(one, other) {
  for (let index = 0; index < one.length; index++) if (one[index] !== other[index]) return false;
  return true;
}

/** The observations met on one course, by frame, each with its inputs once Python has given them. */
class Memo {
  constructor(size) {
    this.byFrame = new Map();
    this.oldest = 0;
    this.observation = new Float32Array(size);
  }

  entryFor(flock) {
    const { observation, byFrame } = this;
    flock.observe(observation, 0, flock.dinos[0]);
    if (!byFrame.has(flock.frames)) byFrame.set(flock.frames, []);
    const entries = byFrame.get(flock.frames);
    for (const entry of entries) if (isSame(entry.seen, observation)) return entry;
    const entry = { seen: observation.slice(), inputs: null };
    entries.push(entry);
    job.asked.push(entry);
    return entry;
  }

  forgetBefore(frame) {
    for (; this.oldest < frame; this.oldest++) this.byFrame.delete(this.oldest);
  }
}

/** Play as far as the inputs are known. */
function advance({ flock, network }, memo) {
  const [dino] = flock.dinos;
  while (dino.outcome === null) {
    const { inputs } = memo.entryFor(flock);
    if (inputs === null) break;
    flock.follow(network.act(inputs));
  }
  if (dino.outcome !== null) return;
  lookAhead(flock, () => {
    for (let step = 0; step < DECISIONS_AHEAD; step++) {
      flock.follow(dino.chosen);
      if (dino.outcome === null) memo.entryFor(flock);
    }
  });
}

/** Answers with the observations that it needs inputs for, or at the end with the outcomes, course by course. */
function playOn() {
  job.asked = [];
  for (const { memo, runners } of job.courses) {
    let slowest = Infinity;
    for (const runner of runners) {
      advance(runner, memo);
      if (runner.flock.living.length > 0) slowest = Math.min(slowest, runner.flock.frames);
    }
    if (slowest < Infinity) memo.forgetBefore(slowest);
  }
  if (job.asked.length === 0) {
    const runners = job.courses.flatMap((course) => course.runners);
    return { outcomes: runners.flatMap(({ flock }) => outcomeNumbers(flock.dinos[0])) };
  }
  const size = job.asked[0].seen.length;
  const rows = new Float32Array(job.asked.length * size);
  job.asked.forEach(({ seen }, row) => rows.set(seen, row * size));
  return new Uint8Array(rows.buffer);
}

export function playOwnInputs({ game, networks, courses, cap, inputs }) {
  job = { inputs };
  job.courses = courses.map((course) => {
    const runners = networks.map((data) => ({
      flock: new Flock(game, course, cap, [null]),
      network: buildNetwork(data, inputs, course),
    }));
    return { runners, memo: new Memo(runners[0].flock.observer.size) };
  });
  return playOn();
}

export function giveInputs({ doubles }) {
  const values = new Float64Array(Uint8Array.fromBase64(doubles).buffer);
  job.asked.forEach((entry, row) => (entry.inputs = values.subarray(row * job.inputs, (row + 1) * job.inputs)));
  return playOn();
}
