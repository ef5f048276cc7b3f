// The page driver: plays whole episodes for networks that Python sent as data.
import { wallClock, SLICE_MS } from "../boot/clock.js";
import { Flock, outcomeNumbers } from "../sim/flock.js";

// Between two reads of the clock, dinos play about this many frames, or fewer if their networks are large.
const MOST_FRAMES = 4096;
const MOST_MULTIPLICATIONS = 4_000_000;

let job = null;

function playFrames(flock, count) {
  for (; count > 0 && flock.living.length > 0; count--) flock.frame();
}

export function play(request) {
  const frames = Math.min(MOST_FRAMES, MOST_MULTIPLICATIONS / (1 + request.weights));
  job = { ...request, frames, flock: null, played: 0, outcomes: [] };
  return playOn(request);
}

export function playOn({ slice = SLICE_MS }) {
  const deadline = wallClock() + slice;
  while (job.played < job.courses.length) {
    if (wallClock() > deadline) return { ticket: job.ticket, outcomes: null };
    const flock = (job.flock ??= new Flock(job.game, job.courses[job.played], job.cap, job.networks));
    playFrames(flock, Math.ceil(job.frames / flock.living.length));
    if (flock.living.length > 0) continue;
    for (const dino of flock.dinos) job.outcomes.push(...outcomeNumbers(dino));
    job.flock = null;
    job.played++;
  }
  return { ticket: job.ticket, outcomes: job.outcomes };
}
