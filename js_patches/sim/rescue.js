// Searches for keys that would have saved a dino, on the game's own Trex and collision test.
import { IDLE, JUMP, DUCK } from "../boot/constants.js";
import { captureDino, restoreDino } from "./state.js";

// Trying the held key first finds the ways with few key presses.
const ORDERS = [
  [IDLE, JUMP, DUCK],
  [JUMP, IDLE, DUCK],
  [DUCK, IDLE, JUMP],
];

/** What each of a flock's next frames does to a dino, until a time or the cap. This uses up the flock's course. */
export function upcomingFrames(flock, until) {
  const { course } = flock;
  const frames = [];
  while (course.time < until && course.score < flock.cap) {
    const updates = [];
    for (let count = course.timing.doubled ? 2 : 1; count > 0; count--) {
      const { speed, time } = course;
      const elapsed = course.timing.next();
      course.moveObstacles(elapsed);
      const first = flock.threat();
      const threat = first && Object.assign(Object.create(Object.getPrototypeOf(first)), first);
      updates.push({ elapsed, speed, time, threat });
      course.runOn(elapsed);
    }
    frames.push(updates);
  }
  return frames;
}

/** A depth-first search that remembers every state from which there is no way. */
export class Rescue {
  /** `flock` lends its one dino. With a `grain`, velocities that are nearer than that count as one. */
  constructor(flock, frames, mostStates, grain = 0) {
    Object.assign(this, { flock, frames, grain, left: mostStates });
    this.visited = frames.map(() => new Map());
  }

  /** Whether it stopped before it had tried everything. */
  get gaveUp() {
    return this.left <= 0;
  }

  /** Keys for each frame from `first` on, with which a dino in `state` lives through them all; or null. */
  from(first, state) {
    const path = [{ state, tried: 0, key: null }];
    while (path.length > 0 && !this.gaveUp) {
      const frame = first + path.length - 1;
      if (frame === this.frames.length) return path.slice(1).map(({ key }) => key);
      const last = path.at(-1);
      if (last.tried === ORDERS.length) {
        path.pop();
        continue;
      }
      const key = ORDERS[last.state.dino.held][last.tried++];
      const next = this.play(frame, last.state, key);
      if (next !== null && this.isNew(frame, next)) path.push({ state: next, tried: 0, key });
    }
    return null;
  }

  /** The state after a frame, or null for a crash. */
  play(frame, state, key) {
    const { flock } = this;
    const [dino] = flock.dinos;
    restoreDino(dino, state);
    flock.living = flock.dinos;
    dino.chosen = key;
    let pressing = true;
    for (const { elapsed, threat, speed, time } of this.frames[frame]) {
      flock.moveDinos(elapsed, pressing, threat, speed, time);
      if (dino.outcome !== null) return null;
      pressing = false;
    }
    return captureDino(dino);
  }

  isNew(frame, { trex, status, dino }) {
    const velocity = this.grain > 0 ? Math.round(trex.jumpVelocity / this.grain) : trex.jumpVelocity;
    const flags = trex.jumping + 2 * trex.ducking + 4 * trex.speedDrop + 8 * trex.reachedMinHeight;
    const rest = ((trex.yPos * 8 + status) * 4 + dino.held) * 16 + flags;
    const visited = this.visited[frame];
    if (!visited.has(velocity)) visited.set(velocity, new Set());
    const known = visited.get(velocity);
    if (known.has(rest)) return false;
    known.add(rest);
    this.left--;
    return true;
  }
}
