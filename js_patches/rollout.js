// The page driver: plays whole episodes for networks that Python sent as data.
const { Flock, requests, wallClock, SLICE_MS } = dinolab;

const FRAMES_BETWEEN_CLOCK_READS = 4096;

let job = null;

function playFrames(flock, count) {
  for (; count > 0 && flock.living.length > 0; count--) flock.frame();
}

requests.play = (request) => {
  job = { ...request, flock: null, played: 0, outcomes: [] };
  return requests.play_on(request);
};

requests.play_on = ({ slice = SLICE_MS }) => {
  const deadline = wallClock() + slice;
  while (job.played < job.courses.length) {
    if (wallClock() > deadline) return { ticket: job.ticket, outcomes: null };
    const flock = (job.flock ??= new Flock(job.game, job.courses[job.played], job.cap, job.networks));
    playFrames(flock, Math.ceil(FRAMES_BETWEEN_CLOCK_READS / flock.living.length) + 16);
    if (flock.living.length > 0) continue;
    for (const { outcome } of flock.dinos) job.outcomes.push(...Object.values(outcome));
    job.flock = null;
    job.played++;
  }
  return { ticket: job.ticket, outcomes: job.outcomes };
};
